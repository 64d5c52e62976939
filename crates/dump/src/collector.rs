//! Turns documents into items, and decides which problems end a read.

use std::{path::Path, sync::Arc};

use nodewise_model::{Identity, Kind, Location};

use crate::{
    Error, HostTree, Item, ListScope, Problem, TypedList,
    converter::{Converted, Converter},
    error::Limit,
    item::is_of_snapshot,
    layout::{is_in_support_bundle, kind_of_list_file, kind_of_object_file, kind_sampled_by_insights},
    list::List,
    relevance::{file_may_matter, is_other_kind},
    yaml_parser::YamlParser,
};

/// The `apiVersion` and `kind` of a document. Either may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TypeMeta<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
}

pub(crate) struct Collector<'a> {
    found: &'a mut dyn FnMut(Item) -> Result<(), Limit>,
    /// The limit with which the caller has refused an item. It gets no more after that.
    refusal: Option<Limit>,
    pub yaml: YamlParser,
    converter: Converter,
    file: Arc<str>,
    /// Whether any Kubernetes object or list was seen, even of a kind that nodewise does not read.
    has_documents: bool,
    file_has_objects: bool,
    /// Whether the file could hold an object that nodewise reads.
    file_may_matter: bool,
    /// The namespaces of the objects that were emitted since the first item of the latest list.
    list_scope: ListScope,
    /// The first problem is held back, because it becomes the error of the whole read if no document is found.
    first_problem: Option<Error>,
    /// The first problem in a file that does not matter. It is told only if no document is found.
    harmless_problem: Option<Error>,
}

impl<'a> Collector<'a> {
    pub fn new(found: &'a mut dyn FnMut(Item) -> Result<(), Limit>) -> Self {
        Self {
            found,
            refusal: None,
            yaml: YamlParser::default(),
            converter: Converter::default(),
            file: Arc::default(),
            has_documents: false,
            file_has_objects: false,
            file_may_matter: true,
            list_scope: ListScope::Unknown,
            first_problem: None,
            harmless_problem: None,
        }
    }

    pub fn start_file(&mut self, name: &str, head: &[u8]) {
        self.file = name.into();
        if let Some(kind) = kind_sampled_by_insights(Path::new(name)) {
            self.mark_incomplete(kind);
        }
        self.file_may_matter = file_may_matter(Path::new(name), head);
        self.file_has_objects = false;
    }

    /// Waits for the objects that are still being converted, and emits them. Call it before emitting any other item, to
    /// keep the order of the file.
    pub fn flush(&mut self) {
        let converted = self.converter.finish();
        self.emit(converted);
    }

    /// Fails once the caller has refused an item.
    pub fn check_room(&self) -> Result<(), Problem> {
        self.refusal.map_or(Ok(()), |limit| Err(limit.into()))
    }

    pub fn host(&mut self, host: HostTree) {
        self.has_documents = true;
        self.send(Item::Host(host));
    }

    pub fn mark_incomplete(&mut self, kind: Kind) {
        self.send(Item::Incomplete(kind));
    }

    /// Takes a document that is not a list. It is ignored if nodewise does not read its kind.
    pub fn object(&mut self, line: usize, of: TypeMeta, json: &[u8]) {
        self.has_documents |= !of.kind.is_empty();
        if is_of_snapshot(of.api_version) {
            self.flush();
            self.send(Item::Snapshot(json.to_vec()));
        } else if let Some(kind) = Kind::of(of.api_version, of.kind) {
            self.convert(line, kind, json);
        } else if of.kind.is_empty()
            && let Some(kind) = self.kind_by_folder(of, json)
        {
            self.has_documents = true;
            self.convert(line, kind, json);
        } else if let Some(kind) = Kind::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(of.kind.trim()))
            && Kind::of(of.api_version, kind.name()).is_some()
        {
            self.skip(line, format!("Kubernetes has no kind `{}`: write `{kind}`", of.kind));
        }
    }

    /// The kind that its folder gives to an object without one. Logs and reports in such a folder have no metadata.
    fn kind_by_folder(&self, of: TypeMeta, json: &[u8]) -> Option<Kind> {
        let path = Path::new(&*self.file);
        let candidates = [false, true].map(|is_namespaced| kind_of_object_file(path, is_namespaced));
        candidates.into_iter().flatten().find(|kind| {
            let Identity { name, namespace } = Identity::of(json);
            let has = |field: Option<String>| field.is_some_and(|text| !text.is_empty());
            has(name) && has(namespace) == kind.is_namespaced() && Kind::of(of.api_version, kind.name()).is_some()
        })
    }

    pub fn item(&mut self, list: &mut List, line: usize, of: TypeMeta, json: &[u8]) -> Result<(), Problem> {
        if !std::mem::replace(&mut list.has_items, true) {
            self.flush();
            self.list_scope = ListScope::Unknown;
        }
        match list.item_kind {
            _ if !of.kind.is_empty() => {
                list.has_known_items = list.has_known_items || Kind::of(of.api_version, of.kind).is_some();
                self.object(line, of, json);
            }
            Some(kind) => self.convert(line, kind, json),
            None if list.is_other_kind => {}
            None => list.kindless.push(line, json)?,
        }
        self.check_room()
    }

    /// Finishes a list. Support bundles omit the list's kind too, and then the file's name gives it.
    pub fn end_list(&mut self, list: List, of: TypeMeta) -> Result<(), Problem> {
        self.has_documents |= !of.kind.is_empty();
        let by_name = || kind_of_list_file(Path::new(&*self.file)).filter(|_| matches!(of.kind, "" | "List"));
        let Some(kind) = of.item_kind().or_else(by_name) else {
            self.report_kindless(&list, of);
            return Ok(());
        };
        self.has_documents = true;
        list.kindless.try_for_each(|line, json| {
            self.convert(line, kind, json);
            self.check_room()
        })?;
        self.flush();
        let scope = match list.has_items {
            true => std::mem::take(&mut self.list_scope),
            false => ListScope::of_path(Path::new(&*self.file), kind),
        };
        self.send(Item::Listed(TypedList { kind, file: self.file.to_string(), scope }));
        Ok(())
    }

    /// Says that items were left out for want of a kind. A bare array may be any JSON, and a support bundle has such
    /// lists of the kinds that nodewise does not read, so there it takes an item that nodewise reads to show a mistake.
    fn report_kindless(&mut self, list: &List, of: TypeMeta) {
        let is_of_objects = match of.kind {
            "List" => list.has_known_items || !is_in_support_bundle(Path::new(&*self.file)),
            "" => list.has_known_items,
            _ => false,
        };
        if let Some(line) = list.kindless.first_line.filter(|_| is_of_objects) {
            let reason = match list.kindless.count - 1 {
                0 => "this item of a list has no `kind`, so it is left out".into(),
                more => format!("this item of a list and {more} more have no `kind`, so they are left out"),
            };
            self.skip(line, reason);
        }
    }

    /// Reports a problem with one object, after which the file is read on.
    pub fn skip(&mut self, line: usize, reason: String) {
        self.flush();
        self.report(Error::invalid_at(&self.location(line), reason));
    }

    /// Like [`Self::skip`], but says nothing if neither the text nor its file could hold an object that nodewise reads.
    pub fn skip_invalid_text(&mut self, line: usize, reason: String, text: &[u8], kind_name: Option<&str>) {
        self.flush();
        if self.file_may_matter || self.file_has_objects || file_may_matter(Path::new(&*self.file), text) {
            self.skip(line, reason);
            self.lose(kind_name);
        } else {
            let error = Error::invalid_at(&self.location(line), reason);
            self.harmless_problem.get_or_insert(error);
        }
    }

    /// Notes that a skipped object was of this kind. Without one, the file's name may tell.
    fn lose(&mut self, kind_name: Option<&str>) {
        let path = Path::new(&*self.file);
        let by_path = || {
            kind_of_list_file(path)
                .or_else(|| kind_of_object_file(path, false))
                .or_else(|| kind_of_object_file(path, true))
        };
        if let Some(kind) = kind_name.map_or_else(by_path, |name| Kind::of("", name)) {
            self.send(Item::Lost { kind, namespace: String::new(), name: String::new() });
        }
    }

    /// Takes the result of one file in a folder or an archive. A file that gave no object is skipped, and reported if
    /// it could have. A file that failed part of the way ends the read, since half a list would mislead, and so does a
    /// limit on a whole file or archive.
    pub fn skip_if_unread(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        let partly_read = std::mem::take(&mut self.file_has_objects);
        let may_matter = std::mem::replace(&mut self.file_may_matter, true);
        let Err(error) = result else { return Ok(()) };
        match error.problem {
            _ if partly_read => return Err(error),
            Problem::CutOff
            | Problem::Invalid(_)
            | Problem::Limit(Limit::ObjectSize | Limit::Nesting | Limit::Aliases | Limit::AliasesInAll)
                if !may_matter =>
            {
                self.harmless_problem.get_or_insert(error);
            }
            Problem::Limit(_) => return Err(error),
            _ => {
                self.file = error.file.as_str().into();
                self.lose(None);
                self.report(error);
            }
        }
        Ok(())
    }

    pub fn finish(mut self, name: &str) -> Result<(), Error> {
        match self.first_problem.take() {
            problem if !self.has_documents => {
                return Err(problem.or(self.harmless_problem).unwrap_or_else(|| Problem::NoObjects.in_file(name)));
            }
            Some(problem) => self.send(Item::Skipped(problem.to_string())),
            None => {}
        }
        self.check_room().map_err(|problem| problem.in_file(name))
    }

    fn send(&mut self, item: Item) {
        self.refusal = self.refusal.or_else(|| (self.found)(item).err());
    }

    fn report(&mut self, error: Error) {
        match self.first_problem {
            None => self.first_problem = Some(error),
            Some(_) => self.send(Item::Skipped(error.to_string())),
        }
    }

    fn location(&self, line: usize) -> Location {
        Location { file: Arc::clone(&self.file), line }
    }

    fn convert(&mut self, line: usize, kind: Kind, json: &[u8]) {
        let converted = self.converter.push(self.location(line), kind, json);
        self.emit(converted);
    }

    fn emit(&mut self, converted: Vec<Converted>) {
        for object in converted {
            match object {
                Ok(object) => {
                    self.file_has_objects = true;
                    self.list_scope.widen(&object.metadata().namespace);
                    self.send(Item::Object(object));
                }
                Err((location, invalid)) => {
                    let (namespace, name) = invalid.key();
                    self.send(Item::Lost { kind: invalid.kind, namespace: namespace.into(), name: name.into() });
                    self.report(Error::invalid_at(&location, invalid.to_string()));
                }
            }
        }
    }
}

impl TypeMeta<'_> {
    /// `Pod` for a `PodList`.
    pub fn item_kind(self) -> Option<Kind> {
        Kind::of(self.api_version, self.kind.strip_suffix("List")?)
    }

    pub fn is_other_kind(self) -> bool {
        is_other_kind(self.api_version, self.kind)
    }

    pub fn is_list(self) -> bool {
        self.kind == "List" || self.item_kind().is_some()
    }
}
