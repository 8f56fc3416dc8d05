//! Line icons on a grid of 16.

use zeno::{Cap, Join, Stroke, Style, Transform};

use super::bitmap::Bitmap;

/// A small picture that needs no font.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowIcon {
    ChevronRight,
    ChevronDown,
    Check,
    Cross,
    Dash,
    Copy,
    Bookmark,
    Braces,
    Info,
    Warning,
    Image,
    Bullet,
    Ring,
    Box,
    CheckedBox,
}

macro_rules! square {
    ($inside:literal) => {
        concat!(
            "M4.5 2.5H11.5Q13.5 2.5 13.5 4.5V11.5Q13.5 13.5 11.5 13.5H4.5",
            "Q2.5 13.5 2.5 11.5V4.5Q2.5 2.5 4.5 2.5Z",
            $inside
        )
    };
}

impl RowIcon {
    fn path(self) -> &'static str {
        match self {
            Self::ChevronRight => "M6 4L10 8L6 12",
            Self::ChevronDown => "M4 6L8 10L12 6",
            Self::Check => "M3.5 8.5L6.5 11.5L12.5 4.5",
            Self::Cross => "M4.5 4.5L11.5 11.5M11.5 4.5L4.5 11.5",
            Self::Dash => "M5 8.5H11",
            Self::Copy => {
                "M7 5.5H12Q13.5 5.5 13.5 7V12Q13.5 13.5 12 13.5H7Q5.5 13.5 5.5 12V7Q5.5 5.5 7 5.5Z\
                 M3.5 10.5Q2.5 10.3 2.5 9V4Q2.5 2.5 4 2.5H9Q10.3 2.5 10.5 3.5"
            }
            Self::Bookmark => "M4 2.5H12V13.5L8 10.5L4 13.5Z",
            Self::Braces => {
                "M6 2.5Q4.2 2.5 4.2 4.3V6.2Q4.2 8 2.5 8Q4.2 8 4.2 9.8V11.7Q4.2 13.5 6 13.5\
                 M10 2.5Q11.8 2.5 11.8 4.3V6.2Q11.8 8 13.5 8Q11.8 8 11.8 9.8V11.7Q11.8 13.5 10 13.5"
            }
            Self::Info => "M2 8A6 6 0 0 1 14 8A6 6 0 0 1 2 8ZM8 7.6V11M8 5.1V5.3",
            Self::Warning => "M8 2.5L14 13.5H2ZM8 6.8V9.2M8 11.3V11.5",
            Self::Image => square!("M3 12L7 8L11.5 13M10.3 5.8H10.6"),
            Self::Bullet => "M6.6 8A1.4 1.4 0 0 1 9.4 8A1.4 1.4 0 0 1 6.6 8Z",
            Self::Ring => "M5.8 8A2.2 2.2 0 0 1 10.2 8A2.2 2.2 0 0 1 5.8 8Z",
            Self::Box => square!(""),
            Self::CheckedBox => square!("M5.3 8.3L7.2 10.2L10.8 5.9"),
        }
    }

    pub(super) fn bitmap(self, side: i32) -> Option<Bitmap> {
        let width = if self == Self::Bullet { 2.4 } else { 1.25 };
        let stroke = *Stroke::new(width).cap(Cap::Round).join(Join::Round);
        let scale = side as f32 / 16.0;
        Bitmap::of(self.path(), Style::Stroke(stroke), Some(Transform::scale(scale, scale)))
    }
}
