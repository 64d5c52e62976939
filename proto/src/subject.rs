use std::fmt;

use crate::v1::Subject;

impl Subject {
    /// An API object. The namespace of a cluster-scoped one is empty.
    pub fn new(kind: impl Into<String>, namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn node(name: impl Into<String>) -> Self {
        Self::new("Node", "", name)
    }

    /// A file on a node, by its path there.
    pub fn file(path: impl Into<String>) -> Self {
        Self::new("File", "", path)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(formatter, "{} {}", self.kind, self.name),
            namespace => write!(formatter, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}
