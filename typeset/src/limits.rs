//! The main ceilings in typesetting, each with its reason.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Text in one block, which is the unit of shaping. Longer text goes on in the next block.
pub const BLOCK_BYTES: usize = 4 * KIB;

/// Hard lines in one block, so that a long listing is shaped a screen at a time.
pub const BLOCK_LINES: usize = 48;

/// Blocks made from one text's Markdown. The rest is shown as source, which packs more densely.
pub const MARKDOWN_BLOCKS: usize = 8192;

/// Lists and quotes that indent. Deeper ones stay at this depth, and leave room for their text.
pub const NESTING: usize = 6;

/// Columns of a table. A wider one is shown as source.
pub const TABLE_COLUMNS: usize = 48;

/// Source of one table row, which is shaped whole. A table with a longer one is shown as source.
pub const TABLE_ROW_BYTES: usize = 8 * KIB;

/// Rows with no more text than this are measured whole, so their height is exact at once.
pub const WHOLE_ROW_BYTES: usize = 8 * KIB;

/// Blocks kept shaped on either side of the measured part of a larger row.
pub const SPARE_BLOCKS: usize = 24;

/// Pieces that one row holds. Beyond them, the oldest goes back to being a preview.
pub const ROW_PIECES: usize = 8;

/// Glyphs drawn for one letter. More marks would only pile up over other lines.
pub const CLUSTER_GLYPHS: usize = 12;

/// Text handed to the shaper at once, since its handling of missing glyphs is quadratic.
pub const WORD_BYTES: usize = 96;

/// Shaped words in each of the cache's two generations.
pub const CACHED_WORDS: usize = 8192;

/// Labels in each of the cache's two generations.
pub const CACHED_LABELS: usize = 256;

/// Image textures. Those on screen stay even beyond it.
pub const IMAGE_BYTES: usize = 48 * MIB;

/// Images whose size or failure is remembered.
pub const KNOWN_IMAGES: usize = 1024;

/// Listings whose syntax colours are kept.
pub const HIGHLIGHTED_LISTINGS: usize = 128;

/// Either side of one sprite, in device pixels, so that none can crowd the atlas.
pub const SPRITE_SIDE: i32 = 1024;
