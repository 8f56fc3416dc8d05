//! Opens AI-agent transcripts of any length in the browser.
