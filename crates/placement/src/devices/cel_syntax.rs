//! Parses the part of the Common Expression Language that device selectors are commonly written in.

use std::{iter::Peekable, vec};

/// This bounds the depth of recursion. Real selectors have a few dozen.
const MAX_TOKENS: usize = 400;
/// From the operators that bind least to those that bind most.
const BINARY_OPERATORS: [&[&str]; 3] = [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">", "in"]];
const PUNCTUATION: [&str; 17] =
    ["||", "&&", "==", "!=", "<=", ">=", "<", ">", "!", "(", ")", "[", "]", ".", ",", "?", ":"];

#[derive(Debug)]
pub(super) enum Expression<'a> {
    Int(i64),
    Text(&'a str),
    Name(&'a str),
    List(Vec<Self>),
    /// An operator, function or method with its operands. `a.b` is `[]` of `a` and `"b"`, and a method's receiver is first.
    Call(&'a str, Vec<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Int(i64),
    Text(&'a str),
    /// A name or punctuation.
    Word(&'a str),
}

/// `None` for anything outside that part, such as arithmetic or an escape in a string.
pub(super) fn parse(text: &str) -> Option<Expression<'_>> {
    let mut parser = Parser(tokens(text)?.into_iter().peekable());
    parser.conditional().filter(|_| parser.0.peek().is_none())
}

fn tokens(mut text: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    while tokens.len() < MAX_TOKENS {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return Some(tokens) };
        let word_end = text.find(|one: char| !one.is_ascii_alphanumeric() && one != '_').unwrap_or(text.len());
        let (token, rest) = if text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
            continue;
        } else if matches!(first, '"' | '\'') {
            let (quoted, rest) = text[1..].split_once(first).filter(|(quoted, _)| !quoted.contains('\\'))?;
            (Token::Text(quoted), rest)
        } else if word_end > 0 {
            let (word, rest) = text.split_at(word_end);
            (if first.is_ascii_digit() { Token::Int(word.parse().ok()?) } else { Token::Word(word) }, rest)
        } else {
            PUNCTUATION.iter().find_map(|mark| Some((Token::Word(mark), text.strip_prefix(mark)?)))?
        };
        tokens.push(token);
        text = rest;
    }
    None
}

struct Parser<'a>(Peekable<vec::IntoIter<Token<'a>>>);

impl<'a> Parser<'a> {
    fn take(&mut self, word: &'a str) -> bool {
        self.0.next_if_eq(&Token::Word(word)).is_some()
    }

    fn conditional(&mut self) -> Option<Expression<'a>> {
        let condition = self.binary(0)?;
        if !self.take("?") {
            return Some(condition);
        }
        let then = self.binary(0).filter(|_| self.take(":"))?;
        Some(Expression::Call("?", vec![condition, then, self.conditional()?]))
    }

    fn binary(&mut self, level: usize) -> Option<Expression<'a>> {
        let Some(operators) = BINARY_OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            left = Expression::Call(operator, vec![left, self.binary(level + 1)?]);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Expression<'a>> {
        let mut operand = match self.0.next()? {
            Token::Word("!") => return Some(Expression::Call("!", vec![self.unary()?])),
            Token::Word("(") => self.conditional().filter(|_| self.take(")"))?,
            Token::Word("[") => Expression::List(self.list("]", vec![])?),
            Token::Word(name) if self.take("(") => Expression::Call(name, self.list(")", vec![])?),
            Token::Word(name) => Expression::Name(name),
            Token::Int(number) => Expression::Int(number),
            Token::Text(text) => Expression::Text(text),
        };
        loop {
            operand = if self.take("[") {
                Expression::Call("[]", self.list("]", vec![operand])?)
            } else if self.take(".") {
                match self.0.next()? {
                    Token::Word(method) if self.take("(") => Expression::Call(method, self.list(")", vec![operand])?),
                    Token::Word(field) => Expression::Call("[]", vec![operand, Expression::Text(field)]),
                    _ => return None,
                }
            } else {
                return Some(operand);
            };
        }
    }

    /// Appends the expressions up to `end`.
    fn list(&mut self, end: &'a str, mut items: Vec<Expression<'a>>) -> Option<Vec<Expression<'a>>> {
        while !self.take(end) {
            items.push(self.conditional()?);
            if !self.take(",") {
                return self.take(end).then_some(items);
            }
        }
        Some(items)
    }
}
