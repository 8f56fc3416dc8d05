//! Writing what is new of a session's files into packs.

use std::{collections::HashMap, io, mem};

use object_store::PutMode;
use ringside_model::{
    blob::Blob,
    error::{Result, unavailable},
    hash::digest,
};
use ringside_protocol::ApiError;
use zstd::bulk::Compressor;

use super::{FRAME_BYTES, KeptFile, PackedPiece};
use crate::namespace::Namespace;

const PIECE_BYTES: u64 = 8 << 20;
/// A pack is written once it has this much.
const PACK_BYTES: usize = 4 << 20;
const LEVEL: i32 = 3;

pub(super) struct Packer<'a> {
    namespace: &'a Namespace,
    key: &'a str,
    progress: &'a dyn Fn(u64),
    compressor: Compressor<'static>,
    open: Vec<u8>,
    /// A pack is named after its content, so until it is written its pieces have only its number.
    names: HashMap<String, String>,
    copied: u64,
}

impl<'a> Packer<'a> {
    pub fn new(namespace: &'a Namespace, key: &'a str, progress: &'a dyn Fn(u64)) -> Result<Self> {
        let mut compressor = Compressor::new(LEVEL).map_err(failure)?;
        compressor.include_checksum(true).map_err(failure)?;
        Ok(Self {
            namespace,
            key,
            progress,
            compressor,
            open: Vec::new(),
            names: HashMap::new(),
            copied: 0,
        })
    }

    /// Adds a file to its versions, the latest last. One that it only goes on from is replaced.
    pub fn add(
        &mut self,
        versions: &mut Vec<KeptFile>,
        mut file: KeptFile,
        content: &dyn Blob,
    ) -> Result<()> {
        for index in (0..versions.len()).rev() {
            if is_start_of(&versions[index], content)? {
                file.pieces = versions.remove(index).pieces;
                break;
            }
        }
        let known = file.size();
        (self.progress)(known);
        for start in (known..content.size()).step_by(PIECE_BYTES as usize) {
            file.pieces.push(self.pack(&content.read_from(start, PIECE_BYTES)?)?);
        }
        // A log is rewritten seldom, and may then lose lines. A document is with every change.
        if !file.path.ends_with(".jsonl") {
            let fullest = mem::take(versions).into_iter().max_by_key(KeptFile::size);
            versions.extend(fullest.filter(|it| it.size() > file.size()));
        }
        versions.push(file);
        Ok(())
    }

    fn pack(&mut self, bytes: &[u8]) -> Result<PackedPiece> {
        let (size, offset, mut frames) = (bytes.len() as u64, self.open.len() as u64, Vec::new());
        for frame in bytes.chunks(FRAME_BYTES as usize) {
            let packed = self.compressor.compress(frame).map_err(failure)?;
            frames.push(packed.len() as u32);
            self.open.extend(packed);
        }
        let piece = PackedPiece {
            size,
            sha256: digest(bytes, 64),
            pack: self.names.len().to_string(),
            offset,
            frames,
        };
        if self.open.len() >= PACK_BYTES {
            self.write()?;
        }
        self.copied += size;
        (self.progress)(size);
        Ok(piece)
    }

    fn write(&mut self) -> Result<()> {
        let name = digest(&self.open, 32) + ".zst";
        let path = self.namespace.pack_folder(self.key).join(&*name);
        self.namespace.store.put(&path, mem::take(&mut self.open).into(), PutMode::Overwrite)?;
        self.names.insert(self.names.len().to_string(), name);
        Ok(())
    }

    /// The bytes that were copied, and the name of each pack by its number.
    pub fn finish(mut self) -> Result<(u64, HashMap<String, String>)> {
        if !self.open.is_empty() {
            self.write()?;
        }
        Ok((self.copied, self.names))
    }
}

fn is_start_of(kept: &KeptFile, content: &dyn Blob) -> Result<bool> {
    let mut start = 0;
    for PackedPiece { size, sha256, .. } in &kept.pieces {
        if kept.size() > content.size() || digest(&content.read_from(start, *size)?, 64) != *sha256
        {
            return Ok(false);
        }
        start += size;
    }
    Ok(true)
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn failure(error: io::Error) -> ApiError {
    unavailable(format!("A session could not be packed: {error}."))
}
