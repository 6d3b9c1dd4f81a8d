//! Reading other people's packages and archives.
