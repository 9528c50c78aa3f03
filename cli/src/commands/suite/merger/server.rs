//! `--serve`: a long-lived process that answers one line of JSON with another.

use super::{Runner, crash, death};
use anyhow::{Result, ensure};
use mergelens_harness::process::{Limits, Received, Server};
use mergelens_reports::terminal::clipped;
use mergelens_suite::{Output, Triple};
use serde_json::{Value, json};
use std::fmt::Write;
use std::process::Command;

const ANSWERS: &str = r#"{"text": "...", "conflicts": true or false} or {"error": "..."}"#;

pub(super) struct ServerRunner<'a> {
    words: &'a [String],
    limits: Limits,
    /// Started when it is first needed, and again after a crash.
    server: Option<Server>,
}

impl<'a> ServerRunner<'a> {
    pub(super) fn new(words: &'a [String], limits: Limits) -> Self {
        ServerRunner {
            words,
            limits,
            server: None,
        }
    }
}

impl Runner for ServerRunner<'_> {
    fn merge(&mut self, triple: &Triple) -> Result<Output> {
        let is_fresh = self.server.is_none();
        let mut server = match self.server.take() {
            Some(server) => server,
            None => Server::start(
                Command::new(&self.words[0]).args(&self.words[1..]),
                &self.limits,
            )?,
        };
        server.send(request(triple).as_bytes());
        let line = match server.receive_line()? {
            Received::Answer(line) => line,
            Received::Ended(finished) => {
                let mut output = death(&finished, &self.limits);
                if let (Output::Crash { signature, message }, true) = (&mut output, is_fresh)
                    && signature == super::TIMED_OUT
                {
                    message.push_str("; does the server flush its output?");
                }
                return Ok(output);
            }
        };
        if let Some(output) = answer(&line, triple.to_strs().is_some()) {
            self.server = Some(server);
            return Ok(output);
        }
        // The server is dropped, since its next line might belong to this request.
        let line = clipped(String::from_utf8_lossy(&line).trim_end(), 200);
        if is_fresh {
            self.check_protocol(&line)?;
        }
        Ok(crash(
            "broke the protocol",
            format!("its answer was: {line}"),
        ))
    }
}

impl ServerRunner<'_> {
    /// A server whose very first line is no answer may not know the protocol at all. If it cannot
    /// answer the simplest request either, that is an error and not a verdict.
    fn check_protocol(&self, line: &str) -> Result<()> {
        let mut server = Server::start(
            Command::new(&self.words[0]).args(&self.words[1..]),
            &self.limits,
        )?;
        server.send(request(&Triple::from(["same\n"; 3])).as_bytes());
        ensure!(
            !matches!(server.receive_line()?, Received::Answer(line) if answer(&line, true).is_none()),
            "the server wrote `{line}`, but each line on its standard output must be {ANSWERS}; \
             anything else belongs on standard error"
        );
        Ok(())
    }
}

/// One line of ASCII, so that no reader's idea of an encoding or a line end can harm it.
fn request(triple: &Triple) -> String {
    let (encoding, [base, ours, theirs]) = match triple.to_strs() {
        Some(texts) => ("utf-8", texts.map(String::from)),
        None => (
            "latin-1",
            triple
                .files()
                .map(|file| file.iter().copied().map(char::from).collect()),
        ),
    };
    let json =
        json!({"base": base, "ours": ours, "theirs": theirs, "encoding": encoding}).to_string();
    let mut line = String::with_capacity(json.len() + 1);
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => line.push(byte.into()),
            _ => drop(write!(line, "\\u{unit:04x}")),
        }
    }
    line + "\n"
}

fn answer(line: &[u8], is_utf8: bool) -> Option<Output> {
    let answer: Value = serde_json::from_slice(line).ok()?;
    if let Some(error) = answer["error"].as_str() {
        // Numbers would make a group of every index that was out of range.
        let first = error.lines().next().unwrap_or_default();
        let mut masked: Vec<char> = first
            .replace(|c: char| c.is_ascii_digit(), "#")
            .chars()
            .collect();
        masked.dedup_by(|next, last| *next == '#' && *last == '#');
        return Some(crash(&clipped(&String::from_iter(masked), 60), error));
    }
    let text = answer["text"].as_str()?;
    let text = if is_utf8 {
        text.into()
    } else {
        text.chars()
            .map(|c| u8::try_from(c).ok())
            .collect::<Option<_>>()?
    };
    let conflicts = &answer["conflicts"];
    let conflicted = conflicts
        .as_bool()
        .or(conflicts.as_u64().map(|count| count > 0))?;
    Some(if conflicted {
        Output::Conflicts(text)
    } else {
        Output::Clean(text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_ascii_and_bytes_survive() {
        let text = request(&Triple::from(["\u{2028}\n", "\u{1f600}", ""]));
        assert_eq!(
            text,
            concat!(
                r#"{"base":"\u2028\n","ours":"\ud83d\ude00","theirs":"","encoding":"utf-8"}"#,
                "\n"
            )
        );
        let bytes = request(&Triple::from([&b"\xe9"[..], b"", b""]));
        assert_eq!(
            bytes,
            concat!(
                r#"{"base":"\u00e9","ours":"","theirs":"","encoding":"latin-1"}"#,
                "\n"
            )
        );
        let reply = br#"{"text": "\u00e9", "conflicts": 2}"#;
        assert_eq!(answer(reply, false), Some(Output::Conflicts(vec![0xe9])));
        assert_eq!(answer(br#"{"text": ""}"#, true), None);
    }
}
