//! The one error type: a cause, often the place in the user's file, and what to do about it.

use std::fmt::{self, Display};
use std::ops::Range;

use miette::{
    Diagnostic, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, or a tool or a disk that failed. A check that ran and found a fault is a result, not an error.
#[derive(Debug, Clone)]
pub struct Error {
    message: String,
    help: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

#[derive(Debug, Clone)]
struct Excerpt {
    file: String,
    first_line: usize,
    text: String,
    span: Range<usize>,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), help: None, excerpt: None }
    }

    /// Adds what the user can do about it.
    pub fn help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    /// Adds "did you mean" if one of `known` is close to `typed`, and lists them otherwise.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match suggestion(typed, known.iter().copied()) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self.help(format!("the choices are {}", known.join(", "))),
        }
    }

    /// Points at bytes `span` of `text`, which starts on line `first_line` (from 1) of `file`.
    pub fn at(mut self, file: &str, first_line: usize, text: &str, span: Range<usize>) -> Self {
        let line_start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let first_line = first_line + text[..line_start].matches('\n').count();
        self.message = format!("{file}, line {first_line}: {}", self.message);

        // A line can be a megabyte long, and can hold codes that a terminal would obey.
        const CONTEXT: usize = 80;
        let line = text[line_start..].lines().next().unwrap_or_default();
        let start = (span.start - line_start).min(line.len());
        let from = line.floor_char_boundary(start.saturating_sub(CONTEXT));
        let line = &line[from..line.floor_char_boundary(start + CONTEXT)];
        let span = start - from..(span.end - line_start - from).min(line.len());
        let text = line.replace(|c: char| c.is_ascii_control() && c != '\t', "?");
        self.excerpt = Some(Box::new(Excerpt { file: file.into(), first_line, text, span }));
        self
    }

    /// Puts `context` in front of the cause.
    pub fn context(mut self, context: impl Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    pub fn advice(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

/// The name in `known` that `typed` is most likely a slip for.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let is_part = typed.len() > 3 && name.contains(&typed);
        strsim::jaro(&typed, name).max(if is_part { 0.8 } else { 0.0 })
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|&(likeness, _)| likeness >= 0.8)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_deref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::underline(self.excerpt.as_ref()?.span.clone());
        Some(Box::new(std::iter::once(label)))
    }
}

impl SourceCode for Excerpt {
    fn read_span(
        &self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let within = self.text.read_span(span, before, after)?;
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            within.data(),
            *within.span(),
            self.first_line - 1,
            within.column(),
            within.line_count(),
        )))
    }
}
