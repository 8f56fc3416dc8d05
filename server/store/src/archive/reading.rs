//! Reading any part of a file from its packs.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use object_store::{ObjectStoreExt, path::Path};
use ringside_model::{
    blob::Blob,
    deadline::Deadline,
    error::{Result, unavailable},
    hash::fingerprint,
};

use super::{FRAME_BYTES, KeptFile, PackedPiece};
use crate::backend::Store;

#[derive(Clone)]
pub(super) struct KeptBlob {
    pub store: Store,
    pub folder: Path,
    pub file: Arc<KeptFile>,
    pub deadline: Deadline,
}

impl KeptBlob {
    /// The frames that hold a range of a piece come in one read.
    fn read_piece(&self, piece: &PackedPiece, Range { start, end }: Range<u64>) -> Result<Bytes> {
        let damaged =
            || unavailable(format!("The archive's copy of {} is damaged.", self.file.path));
        let (first, last) = (start / FRAME_BYTES, end.div_ceil(FRAME_BYTES));
        let offset = |frame: u64| {
            piece.offset
                + piece.frames.iter().take(frame as usize).map(|&it| u64::from(it)).sum::<u64>()
        };
        let path = self.folder.clone().join(&*piece.pack);
        let packed = self.store.wait(self.deadline, async {
            self.store.objects().get_range(&path, offset(first)..offset(last)).await
        })?;
        let bytes = zstd::bulk::decompress(&packed, ((last - first) * FRAME_BYTES) as usize)
            .map_err(|_| damaged())?;
        let [start, end] = [start, end].map(|it| (it - first * FRAME_BYTES) as usize);
        (end <= bytes.len()).then(|| Bytes::from(bytes).slice(start..end)).ok_or_else(damaged)
    }
}

impl Blob for KeptBlob {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for piece in &self.file.pieces {
            let wanted =
                range.start.saturating_sub(start)..range.end.saturating_sub(start).min(piece.size);
            if !wanted.is_empty() {
                parts.push(self.read_piece(piece, wanted)?);
            }
            start += piece.size;
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { parts.concat().into() })
    }

    fn version(&self) -> Option<String> {
        let hashes: Vec<_> = self.file.pieces.iter().map(|piece| &piece.sha256).collect();
        Some(format!("{} {}", self.file.path, fingerprint(hashes)))
    }

    fn without_deadline(&self) -> Option<Arc<dyn Blob>> {
        Some(Arc::new(Self { deadline: Deadline::NEVER, ..self.clone() }))
    }
}
