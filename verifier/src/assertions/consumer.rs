//! Says what it means when a CMake config or a `.pc` file asks for something that the root lacks.

use components::deps::Config;
use components::tables::LIBRARIES;
use regex::regex;

use super::needs_a_base;
use crate::packages::Packages;

pub fn explain(cause: String, installed: &Packages, has_rest_of_rocm: bool) -> String {
    let missing = regex!(
        r#"(?x) Could\ NOT\ find\ ([\w.+-]+) | configuration\ file\ provided\ by\ "([^"]+)"
        | Package\ (\S+)\ was\ not\ found\ in\ the\ pkg-config | cannot\ find\ (-l[\w.+-]+)"#
    );
    let Some(name) = missing.captures(&cause).and_then(|found| found.iter().skip(1).flatten().next()) else {
        return cause;
    };
    let name = name.as_str();
    let libraries = name.strip_prefix("-l").map(|stem| [format!("lib{stem}.so"), format!("lib{stem}.a")]);
    let mut files = installed.iter().flat_map(|package| package.files());
    if let Some(shipped) = files.find(|path| libraries.iter().flatten().any(|name| name == path.file_name()))
    {
        return format!("the linker is not told where {shipped} is: {cause}");
    }
    match LIBRARIES.rocm_config(&Config::Cmake(name.to_owned())) {
        Some(_) if !has_rest_of_rocm => needs_a_base(name),
        Some(_) => {
            format!("its users need {name}, which neither its dependencies nor the base supply: {cause}")
        }
        None => format!(
            "its users need {name}, but it declares no dependency that supplies it; \
            add the development package to `depends`: {cause}"
        ),
    }
}
