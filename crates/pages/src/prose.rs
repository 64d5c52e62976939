//! nodewise's sentences as HTML. They put commands and settings in backticks, which a page shows as code.

use askama::filters::{Escaper, Html, Safe};

/// Escapes all of the text, so the worst that a user's backticks can do is to change a font. Those inside a quotation,
/// which is how sentences cite what a user wrote, do not even do that.
pub(crate) fn prose(text: impl AsRef<str>) -> Safe<String> {
    let (mut html, mut rest) = (String::new(), text.as_ref());
    while let Some(start) = rest.find(['`', '"']) {
        let (before, marked) = rest.split_at(start);
        let (span, after) = marked.split_at(span_length(marked).unwrap_or(1));
        escape(&mut html, before);
        match span.strip_prefix('`').and_then(|code| code.strip_suffix('`')).filter(|code| !code.is_empty()) {
            Some(code) => {
                html.push_str("<code>");
                escape(&mut html, code);
                html.push_str("</code>");
            }
            None => escape(&mut html, span),
        }
        rest = after;
    }
    escape(&mut html, rest);
    Safe(html)
}

/// The length of the code or the quotation that `text` starts with, with both marks. `None` if it is never closed.
fn span_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, mark) = characters.next()?;
    while let Some((index, character)) = characters.next() {
        if character == mark {
            return Some(index + 1);
        } else if character == '\\' && mark == '"' {
            characters.next();
        }
    }
    None
}

fn escape(html: &mut String, text: &str) {
    // Writing to a string cannot fail.
    let _ = Html.write_escaped_str(html, text);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_become_code_and_all_else_stays_text() {
        for (text, html) in [
            ("run `a <b>` or `c`.", "run <code>a &#60;b&#62;</code> or <code>c</code>."),
            ("one ` alone, <i>", "one ` alone, &#60;i&#62;"),
            ("empty `` é", "empty `` é"),
            (r#"no zone "a`b\"`c"; see `d`"#, r"no zone &#34;a`b\&#34;`c&#34;; see <code>d</code>"),
            (r#"a 5" disk, `x: "1"`"#, "a 5&#34; disk, `x: &#34;1&#34;`"),
            (r#"set `x: "1"`"#, "set <code>x: &#34;1&#34;</code>"),
        ] {
            assert_eq!(prose(text).0, html);
        }
    }
}
