//! `doctor`: a report that can be pasted in public, since it has no text of any transcript.

use std::{
    collections::BTreeMap,
    env,
    io::{self, Write},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use ringside_model::{deadline::Deadline, error::Result, text::printable, transcript::Transcript};
use ringside_sources::{
    FileKind, Providers, Root,
    catalog::{Catalog, Found},
};

use super::{
    CliResult,
    folders::{disk, with_environment},
    progress::Spinner,
};

/// For each place, so many problems and types are spelled out.
const MOST_LISTED: usize = 20;
const LONGEST_TYPE: usize = 64;

pub fn doctor(paths: &[PathBuf]) -> CliResult {
    let mut places = BTreeMap::<_, Vec<Root>>::new();
    for agent in Providers::BUILT_IN.agents().filter(|it| paths.is_empty() && !it.homes.is_empty())
    {
        places.entry(agent.name).or_default().extend(with_environment(|it| agent.roots(it)));
    }
    for path in paths {
        places.entry("Named").or_default().push(path.clone().into());
    }
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "Ringside {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        env::consts::OS,
        env::consts::ARCH
    )?;
    for (name, roots) in places {
        writeln!(out, "\n{name}")?;
        for root in roots {
            let path = shown(&root.path.display().to_string());
            if !root.path.exists() {
                writeln!(out, "  {path}: not there")?;
                continue;
            }
            let findings = Findings::under(root);
            writeln!(out, "  {path}: {}", findings.counts())?;
            findings.faults().iter().try_for_each(|fault| writeln!(out, "    {}", shown(fault)))?;
        }
    }
    writeln!(out, "\nFormats that Ringside reads")?;
    Ok(Providers::BUILT_IN.names().try_for_each(|name| writeln!(out, "  {name}"))?)
}

/// Without the name of the user's own folder.
fn shown(text: &str) -> String {
    let home = env::home_dir().filter(|home| home.parent().is_some());
    let spellings = home
        .iter()
        .flat_map(|home| [dunce::canonicalize(home).unwrap_or(home.clone()), home.clone()]);
    let abbreviate = |text: String, home: PathBuf| {
        text.replace(
            &Path::new(&home).join("").display().to_string(),
            &format!("~{MAIN_SEPARATOR}"),
        )
    };
    printable(&spellings.fold(text.into(), abbreviate)).into()
}

#[derive(Default)]
struct Findings {
    /// By what they are.
    counts: BTreeMap<&'static str, u64>,
    problems: Vec<String>,
    unknown_types: BTreeMap<String, u64>,
    damaged: u64,
}

impl Findings {
    fn under(root: Root) -> Self {
        let (catalog, progress) =
            (Catalog::new(Providers::BUILT_IN, [root], disk()), Spinner::new("Reading"));
        let scan = catalog.scan();
        let problems =
            scan.unreachable.iter().map(|it| it.message.clone()).chain(scan.notes.clone());
        let mut findings = Self { problems: problems.collect(), ..Self::default() };
        for (done, found) in scan.oldest_first().into_iter().enumerate() {
            progress.show(Some(done as f64 / scan.files.len() as f64));
            match findings.examine(&catalog, found) {
                Ok(kind) => *findings.counts.entry(kind).or_default() += 1,
                Err(error) => findings.problems.push(error.message),
            }
        }
        findings
    }

    /// Reads a file, and says what it counts as.
    fn examine(&mut self, catalog: &Catalog, found: &Found) -> Result<&'static str> {
        let file = catalog.summary(found);
        match &*catalog.content(found)? {
            FileKind::NeedsImport => return Ok("files to import"),
            FileKind::Foreign(_) if !file.is_listed => return Ok("other files"),
            FileKind::Log(_) | FileKind::Claimed(_) if !file.is_searched => {
                return Ok("empty or continued elsewhere");
            }
            _ => self.read(&*catalog.open(found, Deadline::NEVER)?)?,
        }
        Ok(if file.summary.subagent || !file.is_listed { "subagents" } else { "sessions" })
    }

    fn read(&mut self, transcript: &dyn Transcript) -> Result<()> {
        let mut key = None;
        loop {
            let object = transcript.inspect(key.as_deref(), 0..0)?;
            self.damaged += object.inspection.damaged;
            for kind in object.inspection.unknown_types {
                // A type comes from the file, where anything may stand in its place.
                let is_name = kind.len() <= LONGEST_TYPE
                    && kind.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.:/".contains(&it));
                let kind = if kind.is_empty() {
                    "(none)"
                } else if is_name {
                    &kind
                } else {
                    "(no name)"
                };
                *self.unknown_types.entry(kind.into()).or_default() += 1;
            }
            let Some(prev) = object.prev else { return Ok(()) };
            key = Some(prev);
        }
    }

    fn counts(&self) -> String {
        let counts = self.counts.iter().map(|(kind, count)| format!("{kind} {count}"));
        let counts: Vec<_> = counts
            .chain((!self.problems.is_empty()).then(|| format!("problems {}", self.problems.len())))
            .collect();
        if counts.is_empty() { "nothing".into() } else { counts.join(", ") }
    }

    fn faults(mut self) -> Vec<String> {
        let mut types = Vec::from_iter(self.unknown_types);
        types.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let types = types
            .iter()
            .take(MOST_LISTED)
            .map(|(kind, count)| format!("Records of the unknown type {kind}: {count}"));
        let damaged =
            (self.damaged > 0).then(|| format!("Records that cannot be read: {}", self.damaged));
        self.problems.truncate(MOST_LISTED);
        self.problems.into_iter().chain(damaged).chain(types).collect()
    }
}
