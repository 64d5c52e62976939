//! Credentials that follow their name: `password=…`, `"token": "…"`, `--api-key …` and `Bearer …`.

use std::ops::Range;

use super::words::{REDACTED, is_name, words};

/// A name that contains one of these names a secret.
const SECRET_PARTS: &[&str] =
    &["passw", "passphrase", "secret", "token", "credential", "authorization", "cookie", "signature", "keydata"];
/// A name that ends in one of these names a secret too.
const SECRET_ENDINGS: &[&str] = &[
    "key",
    "keys",
    "keyid",
    "sessionid",
    "pass",
    "pwd",
    "auth",
    "creds",
    "sig",
    "sas",
    "psk",
    "dsn",
    "jwt",
    "keyring",
    "connectionstring",
];
/// A name that ends in one of these only refers to a secret, so its value is kept.
const REFERENCE_ENDINGS: &[&str] = &["name", "namespace", "ref", "file", "path", "topologykey"];
/// Go chains error messages with colons. After `token:`, these words continue the sentence and are not a value.
const PROSE: &str = "a access an and auth authentication cannot context could error expired failed false for get has \
    in invalid is no not or post rpc secret secrets serviceaccounts the timed to token true unable was";
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// A value that is searched further than this is taken whole. To pass over it would let each name in it search it again.
const MAX_SEARCHED_BYTES: usize = 1024;

pub(super) fn is_secret_name(name: &str) -> bool {
    is_secret(&normalized(name))
}

fn is_secret(name: &str) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    (SECRET_PARTS.iter().any(|part| name.contains(part)) || ends_in(SECRET_ENDINGS) || name == "pw")
        && !ends_in(REFERENCE_ENDINGS)
}

/// Only the letters, in lower case, so that `API_KEY`, `api-key` and `apiKey2` are one name.
fn normalized(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect()
}

pub(super) fn values(text: &str) -> Vec<Range<usize>> {
    let mut values: Vec<Range<usize>> = Vec::new();
    let mut follows_secret_name = false;
    for (start, word) in words(text, is_name) {
        if values.last().is_some_and(|last| start < last.end) {
            continue;
        }
        let normal = normalized(word);
        // A container's environment is spelled `name: PASSWORD, value: …`.
        let is_secret = is_secret(&normal) || (follows_secret_name && normal == "value");
        let name = Name { word, normal: &normal, before: &text[..start], is_secret };
        if let Some(value) = name.value(&text[start + word.len()..]).filter(|value| !value.is_empty()) {
            let start = value.as_ptr().addr() - text.as_ptr().addr();
            values.push(start..start + value.len());
        }
        follows_secret_name = is_secret;
    }
    values
}

/// A word that may be the name of what follows it.
struct Name<'a> {
    word: &'a str,
    normal: &'a str,
    /// All the text before it.
    before: &'a str,
    is_secret: bool,
}

impl Name<'_> {
    /// The secret in the text after this name, if there is one.
    fn value<'t>(&self, after: &'t str) -> Option<&'t str> {
        if matches!(self.normal, "user" | "username") || matches!(self.word, "-u" | "-U") {
            // SMB takes `user%password`, and curl takes `user:password`.
            let login = after.strip_prefix('=').or(after.strip_prefix(' ').filter(|_| self.is_flag()));
            return login
                .map(quoted_or_word)
                .filter(|login| login.len() > MAX_SEARCHED_BYTES || login.contains(['%', ':']));
        }
        if matches!(self.normal, "bearer" | "basic") {
            let value = quoted_or_word(after.strip_prefix([' ', ':', '='])?.trim_start());
            return Some(value).filter(|value| !is_prose(value));
        }
        if !self.is_secret {
            return None;
        }
        let rest = after.trim_start_matches(['"', '\'', '\\', ']']).trim_start_matches([' ', '\t']);
        if let Some(rest) = ["=>", ":=", "=", "%3D", "%3d"].iter().find_map(|sign| rest.strip_prefix(sign)) {
            let value = self.whole_value(rest.trim_start_matches(' '));
            // A feature gate's name may speak of tokens.
            return Some(value).filter(|value| !matches!(*value, "true" | "false"));
        }
        if let Some(rest) = rest.strip_prefix(':') {
            return self.after_colon(rest);
        }
        if self.before.ends_with('<') {
            return after.strip_prefix('>')?.split('<').next();
        }
        self.in_sentence(after.strip_prefix([' ', '\t'])?.trim_start_matches(' '))
    }

    fn is_flag(&self) -> bool {
        self.word.starts_with('-')
    }

    /// The secret after `name:` in JSON, YAML or an HTTP header. In a chain of error messages there is none.
    fn after_colon<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let value = rest.trim_start();
        let before_in_line = self.before.trim_end_matches([' ', '-']);
        let is_error_code = self.before.is_empty() && is_prose(quoted_or_word(value));
        let is_yaml = (before_in_line.is_empty() && !is_error_code) || before_in_line.ends_with('\n');
        if value.starts_with(['|', '>']) || (is_yaml && quoted(value).is_none()) {
            return Some(yaml_value(value, self.before.len() - before_in_line.len()));
        }
        Some(self.whole_value(value)).filter(|found| !(rest.starts_with(' ') && is_prose(found)))
    }

    /// `--password …`, `password is …` or `token "…"`. A Secret's name is no secret, so `secret "…"` stays.
    fn in_sentence<'t>(&self, rest: &'t str) -> Option<&'t str> {
        if self.is_flag() {
            return Some(quoted_or_word(rest)).filter(|value| !value.starts_with("--"));
        }
        let introduces_value = ["password", "passwd", "passphrase", "token", "secret", "key"];
        let is_kind_of_key = || ["api ", "API ", "access "].iter().any(|kind| self.before.ends_with(kind));
        if !introduces_value.iter().any(|name| self.normal.ends_with(name))
            || (matches!(self.normal, "secret" | "key") && !is_kind_of_key())
        {
            return None;
        }
        // iscsiadm takes a setting's name, and then its value after `-v`.
        let rest = ["is ", "is: ", "-v "].iter().find_map(|filler| rest.strip_prefix(filler)).unwrap_or(rest);
        let is_no_word = |value: &&str| {
            value.chars().skip(1).any(|character| character.is_ascii_digit() || character.is_uppercase())
        };
        quoted(rest).or(Some(quoted_or_word(rest)).filter(is_no_word))
    }

    /// A header's value has spaces in it, and a list or a map is secret in all its parts.
    fn whole_value<'t>(&self, text: &'t str) -> &'t str {
        if ["authorization", "cookie"].iter().any(|header| self.normal.ends_with(header)) {
            return quoted(text).unwrap_or_else(|| line(text));
        }
        bracketed(text).unwrap_or_else(|| quoted_or_word(text))
    }
}

fn is_prose(word: &str) -> bool {
    PROSE.split(' ').any(|plain| plain.eq_ignore_ascii_case(word.trim_end_matches([':', ',', '.'])))
}

fn line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The rest of the line, and the lines after it that are indented further than the name.
fn yaml_value(text: &str, indent: usize) -> &str {
    let is_inside = |line: &&str| line.len() - line.trim_start_matches(' ').len() > indent;
    let mut lines = text.split('\n');
    let first = lines.next().unwrap_or_default().len();
    &text[..first + lines.take_while(is_inside).map(|line| line.len() + 1).sum::<usize>()]
}

/// The text between quotes, which are escaped where one message is nested in another. If the quote is not closed, this
/// is all the remaining text.
fn quoted(text: &str) -> Option<&str> {
    let escapes = text.len() - text.trim_start_matches('\\').len();
    let quote = text[escapes..].chars().next().filter(|first| QUOTES.contains(first))?;
    // YAML doubles a single quote to escape it.
    let width = if text.starts_with("''") && text[2..].starts_with(char::is_alphanumeric) { 2 } else { 1 };
    let inside = &text[escapes + width..];
    let closes = |at: &usize| at - inside[..*at].trim_end_matches('\\').len() == escapes;
    let end = inside.match_indices(quote).map(|(at, _)| at).find(closes);
    Some(end.map_or(inside, |end| &inside[..end - escapes]))
}

/// A list or a map, with its brackets.
fn bracketed(text: &str) -> Option<&str> {
    if !text.starts_with(['[', '{']) || text.starts_with(REDACTED) {
        return None;
    }
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(matches!(character, '[' | '{')) - i32::from(matches!(character, ']' | '}'));
        depth == 0
    });
    Some(match end {
        Some(end) if !text[end + 1..].starts_with(char::is_alphanumeric) => &text[..=end],
        _ if end.unwrap_or(text.len()) > MAX_SEARCHED_BYTES => text,
        // A password may merely begin with brackets.
        _ => line(text),
    })
}

/// A password may hold punctuation, so a word ends only at a space or where the next `name=` of a list begins.
fn quoted_or_word(text: &str) -> &str {
    if text.starts_with(REDACTED) && !text[REDACTED.len()..].starts_with(char::is_alphanumeric) {
        return &text[..REDACTED.len()];
    }
    quoted(text).unwrap_or_else(|| {
        let ends = |(at, character): &(usize, char)| match character {
            ',' | ';' | '&' => text[at + 1..].trim_start_matches(is_name).starts_with('='),
            _ => character.is_whitespace(),
        };
        &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
    })
}
