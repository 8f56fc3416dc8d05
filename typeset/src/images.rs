//! Which images have textures, and how large they are.

use std::{hash::BuildHasher, mem, sync::Arc};

use ringside_protocol::{ImageRef, ObjectId, SessionId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    Need,
    limits::{IMAGE_BYTES, KNOWN_IMAGES},
};

/// Names an image's texture. The same source in the same transcript always has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(pub u32);

/// Where an image's pixels are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImageSource {
    /// In the transcript.
    Embedded(ObjectId, ImageRef),
    /// At a `data:` address, or at a remote one that the reader allowed.
    Url(Arc<str>),
}

/// An image that now has a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadedImage {
    /// Its own width and height.
    pub natural: [u32; 2],
    /// The memory that its texture takes.
    pub texture_bytes: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Pixels {
    #[default]
    Absent,
    Asked,
    Held(usize),
    Failed,
}

#[derive(Default)]
struct CachedImage {
    pixels: Pixels,
    /// Outlives the texture, so that eviction moves nothing.
    natural: Option<[u32; 2]>,
    /// Kept whole, since ids are short enough to collide.
    allowed: Option<Arc<str>>,
    used: u64,
}

#[derive(Default)]
pub(crate) struct Images {
    pub transcript: Option<SessionId>,
    entries: FxHashMap<ImageId, CachedImage>,
    evicted: Vec<ImageId>,
}

impl Images {
    pub fn id_of(&self, source: &ImageSource) -> ImageId {
        ImageId(FxBuildHasher.hash_one((&self.transcript, source)) as u32)
    }

    pub fn natural(&self, id: ImageId) -> Option<[u32; 2]> {
        self.entries.get(&id)?.natural
    }

    pub fn keep(&mut self, id: ImageId, frame: u64) -> Option<[u32; 2]> {
        let entry = self.entries.get_mut(&id)?;
        entry.used = frame;
        entry.natural.filter(|_| matches!(entry.pixels, Pixels::Held(_)))
    }

    pub fn has_failed(&self, id: ImageId) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.pixels == Pixels::Failed)
    }

    /// Lets the failed images that `is_meant` picks be asked for again.
    pub fn retry(&mut self, is_meant: impl Fn(ImageId) -> bool) {
        let failed = self.entries.iter_mut().filter(|(_, entry)| entry.pixels == Pixels::Failed);
        failed
            .filter(|(id, _)| is_meant(**id))
            .for_each(|(_, entry)| entry.pixels = Pixels::Absent);
    }

    pub fn allow(&mut self, url: &Arc<str>, frame: u64) {
        let entry = self.entries.entry(self.id_of(&ImageSource::Url(url.clone()))).or_default();
        (entry.allowed, entry.used) = (Some(url.clone()), frame);
    }

    pub fn is_allowed(&self, id: ImageId, url: &Arc<str>) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.allowed.as_ref() == Some(url))
    }

    /// Notes that an image is on screen, and says whether it has a texture.
    pub fn show(
        &mut self,
        id: ImageId,
        source: &ImageSource,
        frame: u64,
        needs: &mut Vec<Need>,
    ) -> bool {
        let entry = self.entries.entry(id).or_default();
        entry.used = frame;
        if entry.pixels == Pixels::Absent {
            entry.pixels = Pixels::Asked;
            needs.push(Need::Image(id, source.clone()));
        }
        matches!(entry.pixels, Pixels::Held(_))
    }

    pub fn set(&mut self, id: ImageId, loaded: Option<LoadedImage>) {
        self.evicted.retain(|&evicted| evicted != id);
        let entry = self.entries.entry(id).or_default();
        entry.pixels = loaded.map_or(Pixels::Failed, |image| Pixels::Held(image.texture_bytes));
        entry.natural = loaded.map(|image| image.natural).or(entry.natural);
    }

    pub fn bytes(&self) -> usize {
        let held =
            |entry: &CachedImage| if let Pixels::Held(bytes) = entry.pixels { bytes } else { 0 };
        self.entries.values().map(held).fold(0, usize::saturating_add)
    }

    /// Lets go of the images seen longest ago, but of none that was painted in `frame`.
    pub fn trim(&mut self, frame: u64) {
        while self.bytes() > IMAGE_BYTES
            && let Some(id) = self.stalest(frame, |entry| matches!(entry.pixels, Pixels::Held(_)))
        {
            self.entries.entry(id).or_default().pixels = Pixels::Absent;
            self.evicted.push(id);
        }
        while self.entries.len() > KNOWN_IMAGES
            && let Some(id) = self.stalest(frame, |_| true)
        {
            if let Some(CachedImage { pixels: Pixels::Held(_), .. }) = self.entries.remove(&id) {
                self.evicted.push(id);
            }
        }
    }

    fn stalest(&self, frame: u64, eligible: fn(&CachedImage) -> bool) -> Option<ImageId> {
        let idle = self.entries.iter().filter(|(_, entry)| entry.used < frame && eligible(entry));
        idle.min_by_key(|(_, entry)| entry.used).map(|(&id, _)| id)
    }

    pub fn take_evicted(&mut self) -> Vec<ImageId> {
        mem::take(&mut self.evicted)
    }

    pub fn forget_textures(&mut self) {
        for entry in self.entries.values_mut().filter(|entry| entry.pixels != Pixels::Failed) {
            entry.pixels = Pixels::Absent;
        }
    }
}
