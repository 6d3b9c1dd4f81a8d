//! Collects a header's entries. An empty value is left out, since rpm refuses an entry with no items.

use rpm::{Header, HeaderEntry, IndexData, Tag};

#[derive(Default)]
pub struct Tags(Vec<HeaderEntry>);

impl Tags {
    pub fn text(&mut self, tag: impl Tag, text: impl Into<String>) {
        let text = text.into();
        self.add(tag, text.is_empty(), IndexData::StringTag(text));
    }

    /// Text of the kind that could have translations.
    pub fn prose(&mut self, tag: impl Tag, text: &str) {
        self.add(tag, false, IndexData::I18NString(vec![text.to_owned()]));
    }

    pub fn texts(&mut self, tag: impl Tag, texts: impl IntoIterator<Item = impl Into<String>>) {
        self.list(tag, texts.into_iter().map(Into::into), IndexData::StringArray);
    }

    pub fn numbers(&mut self, tag: impl Tag, numbers: impl IntoIterator<Item = u32>) {
        self.list(tag, numbers, IndexData::Int32);
    }

    pub fn bytes(&mut self, tag: impl Tag, bytes: Vec<u8>) {
        self.list(tag, bytes, IndexData::Bin);
    }

    /// Under `short` if it fits 32 bits, else under `long`.
    pub fn size<T: Tag>(&mut self, short: T, long: T, size: u64) {
        match u32::try_from(size) {
            Ok(size) => self.numbers(short, [size]),
            Err(_) => self.list(long, [size], IndexData::Int64),
        }
    }

    pub fn list<T>(
        &mut self,
        tag: impl Tag,
        items: impl IntoIterator<Item = T>,
        kind: fn(Vec<T>) -> IndexData,
    ) {
        let items: Vec<_> = items.into_iter().collect();
        self.add(tag, items.is_empty(), kind(items));
    }

    pub fn into_header<T: Tag>(self, region: T) -> Header<T> {
        Header::from_entries(self.0, region)
    }

    fn add(&mut self, tag: impl Tag, is_empty: bool, data: IndexData) {
        if !is_empty {
            self.0.push(HeaderEntry::new(tag.to_u32(), data));
        }
    }
}
