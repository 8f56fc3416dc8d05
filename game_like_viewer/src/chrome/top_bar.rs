//! The transcript's title, and the buttons that open things.

use bevy::prelude::Res;
use ringside_components::{
    action::{Action, FindAction},
    embedding::Features,
    home::{HomeAction, HomeVisit},
    replay::Replay,
    review::{ReviewAction, ReviewPlace, Sums},
    transcript::OpenTranscript,
    view::Overlay,
};
use ringside_protocol::SessionSummary;

use super::{entry, menu::options_button, regions::Regions, words};
use crate::widget::{Button, Icon, Node, SMALL, Side, TARGET, TITLE, TextView, Ui, column, row};

const PADDING: f32 = 4.0;
const RESULTS_WIDTH: f32 = 96.0;

pub(super) fn draw(
    mut ui: Ui,
    features: Res<Features>,
    regions: Res<Regions>,
    replay: Res<Replay>,
    review_place: Res<ReviewPlace>,
    sums: Res<Sums>,
    transcript: Res<OpenTranscript>,
    visit: Res<HomeVisit>,
) {
    if visit.is_here() {
        return;
    }
    let summary = transcript.summary.as_ref();
    let list = (features.has_list && !regions.has_sidebar).then(|| {
        Button::new("list", "Transcripts", Action::Show(Overlay::Drawer)).icon(Icon::List)
    });
    let results = Button::new("results", "Back to the results", Action::from(HomeAction::Return));
    let way_out = match (*visit == HomeVisit::InResult, regions.compact) {
        (true, true) => Some((results.icon(Icon::Back), TARGET)),
        (true, false) => Some((results.icon(Icon::Back).text("Results"), RESULTS_WIDTH)),
        (false, _) => list.map(|list| (list, TARGET)),
    };
    let star = summary.filter(|_| features.has_list && !regions.compact);
    let star = star.map(|summary| entry::star("star".into(), summary, &ui.palette()));
    let parent = summary.and_then(|summary| {
        let open = if summary.subagent { Action::OpenCaller } else { Action::Open };
        let action = open(summary.parent.clone()?);
        Some(Button::new("parent", "Open the parent transcript", action).icon(Icon::Parent))
    });
    let review =
        Button::new("review", "Review", Action::from(ReviewAction::Toggle)).icon(Icon::Review);
    let review = if regions.compact { review } else { review.text("Review").outlined() };
    let has_review = features.has_list
        && transcript.id.is_some()
        && replay.is_none()
        && *review_place != ReviewPlace::Beside;
    let find = Button::new("find", "Find", Action::Find(FindAction::Open)).icon(Icon::Search);
    let menu = options_button();
    let help = Button::new("help", "Keys", Action::Show(Overlay::Help)).text("?").wide(TARGET);

    // The title lines up with the rows, unless buttons are in the way.
    let leading: Vec<_> = way_out.into_iter().chain(parent.map(|it| (it, TARGET))).collect();
    let buttons_end =
        regions.top_bar.min.x + PADDING + leading.iter().map(|(_, width)| width).sum::<f32>();
    let indent = (regions.column.min.x - buttons_end).max(PADDING);
    let title = summary.map_or_else(column, |summary| title(&ui, summary, &sums));
    let bar = row()
        .pad(PADDING, PADDING)
        .opaque("topBar")
        .rule(Side::Bottom)
        .children(leading.into_iter().map(|(button, width)| button.wide(width)))
        .child(title.grow().padding([2.0, 0.0, 2.0, indent]))
        .children(has_review.then_some(review))
        .children(star)
        .children(features.find.then_some(find))
        .child(menu)
        .children((!regions.compact).then_some(help));
    ui.show(bar, regions.top_bar);
}

fn title<'a>(ui: &Ui, summary: &'a SessionSummary, sums: &Sums) -> Node<'a> {
    let (palette, [all, shorter @ ..]) =
        (ui.palette(), words::particulars(summary, sums.review.as_ref(), ui.calendar()));
    let title = TextView::line(&summary.title, TITLE, palette.strong).node();
    if all.is_empty() {
        return column().child(title.grow());
    }
    let particulars = TextView::line(all.clone(), SMALL, palette.muted).or_shorter(shorter);
    column().child(title.height(22.0)).child(particulars.node().grow().readable("particulars", all))
}
