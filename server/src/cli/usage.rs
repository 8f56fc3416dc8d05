//! `usage`, and the user's own prices.

use std::{
    fs,
    io::{self, BufWriter, Write},
};

use clap::{Args, ValueEnum};
use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use ringside_history::Prices;
use ringside_model::{deadline::Deadline, text::printable};
use ringside_protocol::{Grouping, Spend, UsageQuery, UsageReport, in_thousands};
use ringside_store::Store;

use super::{
    CliResult,
    folders::prices_file,
    history::{json_line, library},
    progress::Spinner,
    warn,
};

const LONGEST_TITLE: usize = 48;
const NARROWEST_NAME: usize = 16;

#[derive(Args)]
pub struct Options {
    /// What to add up by
    #[arg(long, value_enum, default_value = "day")]
    by: By,
    /// The first day, such as 2026-03-02, 2026-03, today or 7d
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// The user whose transcripts they are
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum By {
    Day,
    Month,
    Project,
    Model,
    Agent,
    Session,
}

/// The built-in prices, with the user's own over them.
pub fn prices() -> CliResult<Prices> {
    let Some(path) = prices_file().filter(|path| path.exists()) else {
        return Ok(Prices::default());
    };
    let read = fs::read_to_string(&path).map_err(|error| error.to_string());
    let prices = read.and_then(|json| Prices::with_own(&json));
    Ok(prices.map_err(|cause| {
        format!("The prices in {} cannot be used: {}.", path.display(), printable(&cause))
    })?)
}

pub fn usage(store: Store, Options { by, since, until, json, user }: Options) -> CliResult {
    let (own, progress) = (library(store, user.as_deref(), prices()?)?, Spinner::new("Counting"));
    let grouping = match by {
        By::Day => Grouping::Day,
        By::Month => Grouping::Month,
        By::Project => Grouping::Project,
        By::Model => Grouping::Model,
        By::Agent => Grouping::Agent,
        By::Session => Grouping::Session,
    };
    let (query, stored) = (
        UsageQuery { by: grouping, since, until, ..UsageQuery::default() },
        own.refresh_stored(Deadline::NEVER),
    );
    let report = UsageReport {
        chart: None,
        ..own.usage(&query, None, &|share| progress.show(Some(share)), stored)?
    };
    progress.finish();
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        writeln!(out, "{}", json_line(&report))?;
    } else {
        table(&report, by, &mut out)?;
    }
    out.flush()?;
    if !json {
        remarks(&report).iter().for_each(|remark| warn(remark));
    }
    match &report.problems[..] {
        [] => Ok(()),
        problems => {
            Err(problems.iter().map(|it| printable(it)).collect::<Vec<_>>().join("\n").into())
        }
    }
}

fn table(report: &UsageReport, by: By, out: &mut impl Write) -> io::Result<()> {
    let cells = |name: &str, spend: &Spend| {
        let [a, b, c, d] = [
            spend.input_tokens,
            spend.output_tokens,
            spend.cache_read_tokens,
            spend.cache_write_tokens,
        ]
        .map(in_thousands);
        [
            printable(if name.is_empty() { "(unknown)" } else { name }).into(),
            a,
            b,
            c,
            d,
            spend.cost_in_words(),
        ]
    };
    let head = [
        &*format!("{by:?}").to_uppercase(),
        "INPUT",
        "OUTPUT",
        "CACHE READ",
        "CACHE WRITE",
        "EST. COST",
    ]
    .map(String::from);
    let groups = report.groups.iter().map(|it| match &it.title {
        Some(title) => {
            cells(&format!("{}  {}", it.key, truncate_str(title, LONGEST_TITLE, "…")), &it.spend)
        }
        None => cells(&it.key, &it.spend),
    });
    let lines: Vec<_> =
        [head].into_iter().chain(groups).chain([cells("Total", &report.total)]).collect();

    let mut widths: [usize; 6] = std::array::from_fn(|column| {
        lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or(0)
    });
    if let Some((_, columns)) = Term::stdout().size_checked() {
        let taken: usize = widths[1..].iter().map(|width| width + 2).sum();
        widths[0] = widths[0].min(usize::from(columns).saturating_sub(taken).max(NARROWEST_NAME));
    }
    for (index, [name, numbers @ ..]) in lines.iter().enumerate() {
        let mut line =
            pad_str(&truncate_str(name, widths[0], "…"), widths[0], Alignment::Left, None)
                .into_owned();
        line.extend(
            numbers.iter().zip(&widths[1..]).map(|(number, width)| format!("  {number:>width$}")),
        );
        writeln!(
            out,
            "{}",
            if index == 0 || index + 1 == lines.len() { style(line).bold() } else { style(line) }
        )?;
    }
    Ok(())
}

fn remarks(report: &UsageReport) -> Vec<String> {
    let mut remarks = vec![format!(
        "Costs are estimates, at the list prices of {}. Subscriptions are not billed by the token.",
        report.prices_date
    )];
    if !report.unpriced_models.is_empty() {
        let names: Vec<_> = report
            .unpriced_models
            .iter()
            .map(|it| if it.is_empty() { "(unknown)".into() } else { printable(it) })
            .collect();
        let file = prices_file()
            .map_or(String::new(), |path| format!(" You can give prices in {}.", path.display()));
        remarks.push(format!(
            "These models have no price, and so are not in the cost: {}.{file}",
            names.join(", ")
        ));
    }
    if report.lacking_facts > 0 {
        remarks.push(format!(
            "Imports that were made before Ringside kept usage, and so are not counted: {}.",
            report.lacking_facts
        ));
    }
    remarks
}
