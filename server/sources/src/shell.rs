//! Command lines for the user to paste, with words in them that come from a log.

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const OF_THIS_SYSTEM: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// A line that runs `start` with one more word, in a folder. There is none if a word is unsafe.
    pub fn command_in(self, folder: Option<&str>, start: &str, word: &str) -> Option<String> {
        let gap = if start.ends_with('=') { "" } else { " " };
        let command = format!("{start}{gap}{}", self.quoted(word)?);
        let Some(folder) = folder else { return Some(command) };
        let folder = self.quoted(folder)?;
        Some(match self {
            Self::Posix => format!("cd {folder} && {command}"),
            // Windows PowerShell has no `&&`.
            Self::PowerShell => format!("cd -LiteralPath {folder}; if ($?) {{ {command} }}"),
        })
    }

    fn quoted(self, word: &str) -> Option<String> {
        // A terminal would act on a control character before any shell saw the quotes.
        if word.starts_with('-') || word.contains(char::is_control) {
            return None;
        }
        match self {
            Self::Posix => shlex::try_quote(word).ok().map(String::from),
            // The line may be pasted into cmd.exe, or pass through it, where these quotes are none.
            Self::PowerShell if word.contains(['&', '|', '<', '>', '^', '%', '"']) => None,
            Self::PowerShell => {
                // It takes curly quotes for straight ones.
                let doubled = |c| [Some(c), "'‘’‚‛".contains(c).then_some(c)];
                let inner: String = word.chars().flat_map(doubled).flatten().collect();
                Some(format!("'{inner}'"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_takes_every_word_as_text() {
        let line = |folder| Shell::PowerShell.command_in(Some(folder), "claude --resume", "$(a)");
        assert_eq!(
            line(r"C:\Jo’s [old] 'app'").unwrap(),
            r"cd -LiteralPath 'C:\Jo’’s [old] ''app'''; if ($?) { claude --resume '$(a)' }"
        );
        assert_eq!(line(r"C:\a & calc"), None);
    }
}
