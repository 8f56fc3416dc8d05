//! Which grams occur in a text, and which a pattern needs.
//!
//! A gram is three or four bytes in a row from within a word, with case folded away. So a filter of
//! them serves for parts of words, and for scripts that have no spaces.

use regex_syntax::hir::{Class, Hir, HirKind};

/// A gram is known by a hash of this many bits, which keeps a set of them within a core's cache.
const GRAM_BITS: u32 = 22;
/// With this many bits for each gram, a filter wrongly has about 2 in 100.
const FILTER_BITS_PER_GRAM: usize = 10;
/// A class of more characters than this is not one letter in several cases.
const CASES: usize = 4;

type Gram = u32;

/// The one character that stands for all cases of a letter.
fn fold(c: char) -> char {
    fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if chars.len() == 1 { chars.next() } else { None }
    }
    let upper = only(c.to_uppercase()).unwrap_or(c);
    only(upper.to_lowercase()).unwrap_or(upper)
}

fn visit_grams(text: &str, mut visit: impl FnMut(Gram)) {
    let hash = |bytes: u32| bytes.wrapping_mul(0x9E37_79B1) >> (32 - GRAM_BITS);
    let mut last_four = 0_u32;
    let mut push = |byte: u8| {
        let is_in_word = byte.is_ascii_alphanumeric() || !byte.is_ascii();
        last_four = if is_in_word { last_four << 8 | u32::from(byte) } else { 0 };
        if last_four > 0xFFFF {
            visit(hash(last_four & 0xFF_FFFF));
            visit(hash(last_four));
        }
    };
    for c in text.chars() {
        match c.is_ascii() {
            true => push((c as u8).to_ascii_lowercase()),
            false => fold(c).encode_utf8(&mut [0; 4]).bytes().for_each(&mut push),
        }
    }
}

/// The grams of the texts of one object. It is large, and made to be used again.
pub struct GramSet(Vec<u64>);

impl GramSet {
    pub fn new() -> Self {
        Self(vec![0; 1 << (GRAM_BITS - 6)])
    }

    pub fn add(&mut self, text: &str) {
        visit_grams(text, |gram| self.0[gram as usize / 64] |= 1 << (gram % 64));
    }

    /// Empties it into a filter of about `most_bytes` at most.
    pub fn take_filter(&mut self, most_bytes: usize) -> GramFilter {
        let count: usize = self.0.iter().map(|word| word.count_ones() as usize).sum();
        let words = (count * FILTER_BITS_PER_GRAM / 64).min(most_bytes / 8).max(1);
        // The best number of bits to set is ln 2 for each that a gram has.
        let probes = (words * 64 * 7 / 10 / count.max(1)).clamp(1, 5);
        let mut filter = GramFilter(vec![0; 8 * words + 1].into());
        filter.0[8 * words] = probes as u8;
        for (index, word) in (0..).zip(&mut self.0) {
            while *word != 0 {
                filter.insert(index * 64 + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
        filter
    }
}

/// A Bloom filter in which all the bits of a gram lie in one word. Its last byte says how many.
pub struct GramFilter(pub Box<[u8]>);

impl GramFilter {
    fn place(&self, gram: Gram) -> (usize, u64) {
        let hash = u64::from(gram + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (hash ^ (hash >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let word = ((hash >> 32) * (self.0.len() / 8) as u64) >> 32;
        let probes = 0..u32::from(self.0[self.0.len() - 1]);
        (word as usize, probes.fold(0, |bits, probe| bits | 1 << ((hash >> (2 + 6 * probe)) % 64)))
    }

    fn insert(&mut self, gram: Gram) {
        let (index, bits) = self.place(gram);
        let word = &mut self.0.as_chunks_mut().0[index];
        *word = (u64::from_le_bytes(*word) | bits).to_le_bytes();
    }

    fn may_have(&self, gram: Gram) -> bool {
        let (index, bits) = self.place(gram);
        u64::from_le_bytes(self.0.as_chunks().0[index]) & bits == bits
    }
}

/// The grams that a text must have for a pattern to match in it.
pub enum Needs {
    Gram(Gram),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Needs {
    pub fn of(pattern: &Hir) -> Self {
        let (mut all, mut run) = (Vec::new(), String::new());
        gather(pattern, &mut run, &mut all);
        end_run(&mut run, &mut all);
        Self::All(all)
    }

    /// Whether any filter can rule the pattern out.
    pub fn is_selective(&self) -> bool {
        match self {
            Self::Gram(_) => true,
            Self::All(all) => all.iter().any(Self::is_selective),
            Self::Any(any) => any.iter().all(Self::is_selective),
        }
    }

    pub fn may_be_in(&self, filter: &GramFilter) -> bool {
        match self {
            Self::Gram(gram) => filter.may_have(*gram),
            Self::All(all) => all.iter().all(|needs| needs.may_be_in(filter)),
            Self::Any(any) => any.iter().any(|needs| needs.may_be_in(filter)),
        }
    }
}

/// `run` is the text that every match has just before `pattern`.
fn gather(pattern: &Hir, run: &mut String, all: &mut Vec<Needs>) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => run.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) if let Some(letter) = only_letter(class) => run.push(letter),
        HirKind::Concat(_) | HirKind::Capture(_) => {
            pattern.kind().subs().iter().for_each(|part| gather(part, run, all));
        }
        other => {
            end_run(run, all);
            match other {
                HirKind::Repetition(it) if it.min > 0 => all.push(Needs::of(&it.sub)),
                HirKind::Alternation(any) => {
                    all.push(Needs::Any(any.iter().map(Needs::of).collect()));
                }
                _ => {}
            }
        }
    }
}

fn end_run(run: &mut String, all: &mut Vec<Needs>) {
    visit_grams(run, |gram| all.push(Needs::Gram(gram)));
    run.clear();
}

/// A member of the class, if all of them fold alike.
fn only_letter(class: &Class) -> Option<char> {
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    let members: Vec<_> =
        class.iter().flat_map(|it| it.start()..=it.end()).take(CASES + 1).collect();
    let first = *members.first().filter(|_| members.len() <= CASES)?;
    members.iter().all(|&member| fold(member) == fold(first)).then_some(first)
}

#[cfg(test)]
mod tests {
    use ringside_model::pattern::Pattern;
    use ringside_protocol::SearchQuery;

    use super::*;

    fn pattern(q: &str, regex: bool) -> Option<Pattern> {
        Pattern::new(&SearchQuery { q: q.into(), regex, ..SearchQuery::default() }).ok()
    }

    fn may_match(set: &mut GramSet, text: &str, pattern: &Pattern) -> bool {
        set.add(text);
        Needs::of(&pattern.tree).may_be_in(&set.take_filter(1 << 10))
    }

    #[test]
    fn what_is_absent_is_ruled_out() {
        let (set, text) = (&mut GramSet::new(), "The Quince ripens. 我们决定用缓存。 ΟΔΥΣΣΕΥΣ");
        let mut may = |q, regex| may_match(set, text, &pattern(q, regex).unwrap());
        for q in ["UINC", "quince rip", "决定", "οδυσσευς", "ab"] {
            assert!(may(q, false), "{q}");
        }
        for q in ["medlar", "quinces", "决策", "zfs"] {
            assert!(!may(q, false), "{q}");
        }
        assert!(may("(medlar|quince)s? r.p", true) && !may(r"(medlar|plum)\s+ripens", true));
    }

    #[test]
    fn no_match_is_ever_ruled_out() {
        const LETTERS: &str = "abABsSſkK\u{212A}ßẞσςΣıİi1 -决";
        let (mut random, set) = (fastrand::Rng::with_seed(13), &mut GramSet::new());
        let letters: Vec<_> = LETTERS.chars().collect();
        let mut matched = 0;
        for _ in 0..400 {
            let text: Vec<_> = (0..12).map(|_| letters[random.usize(..letters.len())]).collect();
            let step = |c: &char| match random.u8(..12) {
                0 => format!("{c}+"),
                1 => format!("(?:{c}|abab)"),
                2 => format!("[{c}b]"),
                3 => format!("{c}(?:kkk)?"),
                4 => format!("(?-i:{c})"),
                5..8 => c.to_uppercase().collect(),
                _ => c.to_string(),
            };
            let (q, text): (String, String) =
                (text[2..9].iter().map(step).collect(), text.iter().collect());
            if let Some(pattern) = pattern(&q, true).filter(|it| it.regex.is_match(&text)) {
                assert!(may_match(set, &text, &pattern), "{q} in {text}");
                matched += 1;
            }
        }
        assert!(matched > 200, "{matched}");
    }
}
