//! A page's filters. They are data, so that the page that reports a slip in one can show them too.
//!
//! Every value comes from the address, so the form always says what the list below it was filtered by. The number of
//! the list's page is no field, so a new filter starts at the first.

use askama::Template;

use crate::{failure::Failure, page::Page, visit::Visit};

#[derive(Clone, Template)]
#[template(path = "form.html")]
pub(crate) struct Form {
    /// The page's heading.
    pub title: &'static str,
    action: String,
    button: &'static str,
    fields: Vec<Field>,
}

#[derive(Clone)]
pub(crate) struct Field {
    name: &'static str,
    label: &'static str,
    value: String,
    control: Control,
}

#[derive(Clone)]
enum Control {
    Text,
    /// Each option's value and label.
    Choice(Vec<(String, String)>),
    Checkbox,
}

impl Form {
    pub fn new(visit: &Visit, title: &'static str, fields: impl IntoIterator<Item = Field>) -> Self {
        Self { title, action: visit.path.clone(), button: "Filter", fields: fields.into_iter().collect() }
    }

    pub fn with_button(self, button: &'static str) -> Self {
        Self { button, ..self }
    }

    /// Runs what makes the page, and keeps this form on the screen if that fails.
    pub async fn keep(&self, page: impl Future<Output = Page>) -> Page {
        page.await.map_err(|failure: Failure| failure.with_form(self.clone()))
    }

    fn is_filled(&self) -> bool {
        self.fields.iter().any(|field| !field.value.is_empty())
    }
}

impl Field {
    pub fn text(visit: &Visit, name: &'static str, label: &'static str) -> Self {
        Self { name, label, value: visit.get(name).into(), control: Control::Text }
    }

    pub fn namespace(visit: &Visit) -> Self {
        Self { value: visit.namespace(), ..Self::text(visit, "namespace", "Namespace") }
    }

    pub fn checkbox(visit: &Visit, name: &'static str, label: &'static str) -> Self {
        Self { control: Control::Checkbox, ..Self::text(visit, name, label) }
    }

    /// A choice among values that are their own labels. `blank` is the label of choosing none.
    pub fn among<S: AsRef<str>>(self, blank: &str, values: impl IntoIterator<Item = S>) -> Self {
        let values: Vec<S> = values.into_iter().collect();
        self.labelled([("", blank)].into_iter().chain(values.iter().map(|value| (value.as_ref(), value.as_ref()))))
    }

    /// A choice among values with labels. A value that the address has and the list lacks is added, or the form would hide it.
    pub fn labelled<'a>(self, options: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut options: Vec<(String, String)> =
            options.into_iter().map(|(value, label)| (value.into(), label.into())).collect();
        if options.iter().all(|(value, _)| *value != self.value) {
            options.push((self.value.clone(), self.value.clone()));
        }
        Self { control: Control::Choice(options), ..self }
    }
}
