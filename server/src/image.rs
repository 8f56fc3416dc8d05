//! Images that are embedded in a transcript as base64.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64};
use imagesize::ImageType;
use regex::Regex;
use ringside_model::{
    entry::Entry,
    error::{Result, bad_request, not_found, too_large},
    text::WholeText,
};

use crate::share::plain_text;

/// One image in base64. No model accepts a larger one.
const ENCODED_BYTES: u64 = 32 << 20;
/// How much base64 to look through for the size. A photo may start with a thumbnail.
const HEADER_BYTES: [usize; 2] = [1 << 10, 64 << 10];

/// An image that a text spells out.
pub static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"data:image/(?:png|jpe?g|gif|webp);base64,[A-Za-z0-9+/]{16,}=*")
        .expect("the pattern is valid")
});

/// Width and height, from the header.
pub fn size(encoded: &str) -> Option<[u32; 2]> {
    HEADER_BYTES.into_iter().find_map(|length| {
        let header = decode(&encoded.as_bytes()[..encoded.len().min(length)], true)?;
        let size = imagesize::blob_size(&header).ok()?;
        Some([size.width.try_into().ok()?, size.height.try_into().ok()?])
    })
}

/// The media type and bytes of an image. The type is told from the bytes, never taken from the
/// transcript, so that nothing a browser would run is ever served.
pub fn read(encoded: &WholeText) -> Result<(&'static str, Vec<u8>)> {
    if encoded.len() > ENCODED_BYTES {
        return Err(too_large("The image is larger than 24 MiB."));
    }
    let bytes = decode(encoded.window(0..encoded.len())?.1.as_bytes(), false).unwrap_or_default();
    let media_type = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Jpeg) => "image/jpeg",
        Ok(ImageType::Gif) => "image/gif",
        Ok(ImageType::Webp) => "image/webp",
        _ => return Err(bad_request("The image is not a PNG, JPEG, GIF or WebP file.")),
    };
    Ok((media_type, bytes))
}

/// Where each [`ADDRESS`] in a text is, and its base64.
pub fn written_in(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    ADDRESS.find_iter(text).filter_map(|it| Some((it.range(), it.as_str().split_once(',')?.1)))
}

/// One of a row's images, where those in its text come after those that are attached.
pub fn read_of(entry: &Entry, index: usize) -> Result<(&'static str, Vec<u8>)> {
    if let Some(attached) = entry.whole_image(index) {
        return read(&attached);
    }
    let text = plain_text(entry)?;
    let written = written_in(&text).nth(index - entry.images.len());
    read(&WholeText::new(written.ok_or_else(|| not_found("The row has no such image."))?.1, None))
}

/// The image as an address that holds it.
pub fn data_url(encoded: &WholeText) -> Result<String> {
    let (media_type, bytes) = read(encoded)?;
    Ok(format!("data:{media_type};base64,{}", BASE64.encode(bytes)))
}

fn decode(encoded: &[u8], is_cut: bool) -> Option<Vec<u8>> {
    let mut digits: Vec<u8> = encoded.iter().copied().filter(u8::is_ascii_graphic).collect();
    if is_cut {
        digits.truncate(digits.len() / 4 * 4);
    }
    BASE64.decode(digits).ok()
}
