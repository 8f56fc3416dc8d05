//! Line icons, about 14 pixels square.

use bevy_egui::egui::{Color32, Pos2, Shape, Stroke, Vec2, vec2};

/// A picture that stands for an action.
#[derive(Clone, Copy)]
pub enum Icon {
    Back,
    Bookmark,
    Calendar,
    Chart,
    Check,
    Close,
    Down,
    Filter,
    Latest,
    List,
    Microphone,
    More,
    Options,
    Parent,
    Pause,
    Pencil,
    Play,
    Plus,
    Review,
    Skip,
    Star,
    Starred,
    Step,
    Search,
    Up,
}

type Polyline = &'static [[f32; 2]];
/// A centre's x and y, and a radius.
type Circle = [f32; 3];

impl Icon {
    fn strokes(self) -> (&'static [Polyline], &'static [Circle]) {
        match self {
            Self::Back => (&[&[[-1., -5.], [-6., 0.], [-1., 5.]], &[[-6., 0.], [6., 0.]]], &[]),
            Self::Bookmark => (
                &[&[
                    [0., -6.],
                    [4.5, -6.],
                    [4.5, 6.],
                    [0., 2.5],
                    [-4.5, 6.],
                    [-4.5, -6.],
                    [0., -6.],
                ]],
                &[],
            ),
            Self::Star | Self::Starred => (&[], &[]),
            Self::Calendar => (
                &[
                    &[[0., -5.], [6., -5.], [6., 6.], [-6., 6.], [-6., -5.], [0., -5.]],
                    &[[-6., -1.], [6., -1.]],
                ],
                &[],
            ),
            Self::Chart => {
                (&[&[[-5., 6.], [-5., 0.]], &[[0., 6.], [0., -6.]], &[[5., 6.], [5., -2.]]], &[])
            }
            Self::Review => (
                &[
                    &[[0., -6.], [7., -6.], [7., 6.], [-7., 6.], [-7., -6.], [0., -6.]],
                    &[[2., -6.], [2., 6.]],
                ],
                &[],
            ),
            Self::Check => (&[&[[-5., 0.], [-1.5, 3.5], [5., -4.]]], &[]),
            Self::Close => (&[&[[-5., -5.], [5., 5.]], &[[-5., 5.], [5., -5.]]], &[]),
            Self::Down => (&[&[[-5., -2.5], [0., 2.5], [5., -2.5]]], &[]),
            Self::Up => (&[&[[-5., 2.5], [0., -2.5], [5., 2.5]]], &[]),
            Self::Filter => {
                (&[&[[-6., -4.], [6., -4.]], &[[-4., 0.], [4., 0.]], &[[-2., 4.], [2., 4.]]], &[])
            }
            Self::List => {
                (&[&[[-7., -5.], [7., -5.]], &[[-7., 0.], [7., 0.]], &[[-7., 5.], [7., 5.]]], &[])
            }
            Self::Latest => (
                &[
                    &[[0., -6.], [0., 2.]],
                    &[[-4., -2.], [0., 2.], [4., -2.]],
                    &[[-5., 6.], [5., 6.]],
                ],
                &[],
            ),
            Self::Microphone => (
                &[
                    &[
                        [0., -7.],
                        [1.6, -6.4],
                        [2.3, -5.],
                        [2.3, -1.],
                        [1.6, 0.4],
                        [0., 1.],
                        [-1.6, 0.4],
                        [-2.3, -1.],
                        [-2.3, -5.],
                        [-1.6, -6.4],
                        [0., -7.],
                    ],
                    &[[-5.3, -1.], [-3.8, 2.6], [0., 4.2], [3.8, 2.6], [5.3, -1.]],
                    &[[0., 4.2], [0., 7.5]],
                ],
                &[],
            ),
            Self::More => (&[], &[[-5.5, 0., 0.7], [0., 0., 0.7], [5.5, 0., 0.7]]),
            Self::Options => (
                &[&[[-7., -4.], [1., -4.]], &[[-1., 4.], [7., 4.]]],
                &[[4., -4., 2.2], [-4., 4., 2.2]],
            ),
            Self::Pencil => {
                (&[&[[-5., 5.], [-4., 1.5], [3., -5.5], [5.5, -3.], [-1.5, 4.], [-5., 5.]]], &[])
            }
            Self::Parent => {
                (&[&[[-6., -2.], [-2., -6.], [2., -2.]], &[[-2., -6.], [-2., 5.], [6., 5.]]], &[])
            }
            Self::Pause => (&[&[[-3., -5.], [-3., 5.]], &[[3., -5.], [3., 5.]]], &[]),
            Self::Play => (&[&[[-4., 0.], [-4., -5.5], [5.5, 0.], [-4., 5.5], [-4., 0.]]], &[]),
            Self::Plus => (&[&[[-6., 0.], [6., 0.]], &[[0., -6.], [0., 6.]]], &[]),
            Self::Skip => (
                &[
                    &[[-7., -5.], [-2., 0.], [-7., 5.]],
                    &[[-2., -5.], [3., 0.], [-2., 5.]],
                    &[[6., -5.], [6., 5.]],
                ],
                &[],
            ),
            Self::Step => (&[&[[-4., -5.], [1., 0.], [-4., 5.]], &[[4., -5.], [4., 5.]]], &[]),
            Self::Search => (&[&[[2.8, 2.8], [6.5, 6.5]]], &[[-1., -1., 4.4]]),
        }
    }

    pub(super) fn shapes(self, centre: Pos2, stroke: Stroke) -> Shape {
        if let Self::Star | Self::Starred = self {
            return star(centre, stroke.color, matches!(self, Self::Starred));
        }
        let (polylines, circles) = self.strokes();
        let at = |x, y| centre + vec2(x, y);
        let polylines = (polylines.iter())
            .map(|points| Shape::line(points.iter().map(|&[x, y]| at(x, y)).collect(), stroke));
        let circles = circles.iter().map(|&[x, y, r]| Shape::circle_stroke(at(x, y), r, stroke));
        Shape::Vec(polylines.chain(circles).collect())
    }
}

fn star(centre: Pos2, color: Color32, is_filled: bool) -> Shape {
    let corner = |index: u8| {
        let angle = (f32::from(index) - 2.5) * std::f32::consts::TAU / 10.0;
        centre + Vec2::angled(angle) * if index.is_multiple_of(2) { 6.6 } else { 3.1 }
    };
    // egui fills convex shapes only.
    let ray = |tip: u8| {
        let kite = vec![centre, corner(2 * tip + 9), corner(2 * tip), corner(2 * tip + 1)];
        Shape::convex_polygon(kite, color, Stroke::new(0.6, color))
    };
    let outline = Shape::closed_line((0..10).map(corner).collect(), Stroke::new(1.3, color));
    Shape::Vec((0..5).filter(|_| is_filled).map(ray).chain([outline]).collect())
}
