//! Reads the paths that `check` is given, and sorts what they hold into API objects and files for nodes.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use nodewise_dump::{
    Error, Problem,
    manifests::{self, Document, File, Parser},
};
use nodewise_proto::v1::{ManifestObject, Observation, SourceLocation};

use super::{
    node_files::{self, FileType},
    objects::{self, Objects},
};

const EXTENSIONS: [&str; 3] = [".json", ".yaml", ".yml"];
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Default)]
pub(super) struct Input {
    /// Only what the model keeps of each, which holds no Secret and no environment value.
    pub objects: Vec<ManifestObject>,
    pub node_files: Vec<Observation>,
    pub ignored_count: u32,
    pub problems: Vec<Error>,
    /// By file and first line. A node's file is under line 0.
    documents: HashMap<(String, u32), Document>,
}

impl Input {
    pub fn read(paths: &[PathBuf], file_type: Option<FileType>, namespace: &str) -> Self {
        let mut reader = Reader {
            input: Self::default(),
            parser: Parser::default(),
            objects: Objects::new(namespace),
            static_pods: BTreeMap::new(),
            file_type,
        };
        let mut seen = HashSet::new();
        for path in paths.iter().filter(|path| seen.insert(*path)) {
            let read = if path.is_dir() {
                reader.read_folder(path)
            } else {
                File::read(path).map(|file| _ = reader.take(file, true))
            };
            reader.input.problems.extend(read.err());
        }
        let Reader { mut input, objects, static_pods, .. } = reader;
        input.node_files.extend(static_pods.values().map(|files| node_files::static_pods(files)));
        (input.objects, input.ignored_count) = objects.finish();
        input
    }

    pub fn has_manifests(&self) -> bool {
        !self.objects.is_empty() || !self.node_files.is_empty() || (self.ignored_count > 0 && self.problems.is_empty())
    }

    pub fn line_of(&self, SourceLocation { file, line, field, .. }: &SourceLocation) -> u32 {
        self.documents.get(&(file.clone(), *line)).map_or(1.max(*line), |document| document.line_of(field) as u32)
    }
}

struct Reader<'a> {
    input: Input,
    parser: Parser,
    objects: Objects<'a>,
    /// By folder, since a kubelet reads the files of one together.
    static_pods: BTreeMap<PathBuf, Vec<File>>,
    file_type: Option<FileType>,
}

impl Reader<'_> {
    fn read_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let paths = manifests::files_below(folder)?;
        let patches: HashSet<PathBuf> =
            paths.iter().flat_map(|path| patches_named_by(path, &mut self.parser)).collect();
        let mut has_manifests = false;
        for path in paths.iter().filter(|path| !patches.contains(*path)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_usual = EXTENSIONS.iter().any(|extension| name.ends_with(extension));
            let is_for_kubelet = self.file_type.or_else(|| FileType::of_path(path)) == Some(FileType::StaticPod);
            // A kubelet also reads backups such as etcd.yaml.bak, GKE's kube-proxy.manifest and its own drop-ins.
            let may_be_for_node = EXTENSIONS.iter().chain(&[".manifest", ".conf"]).any(|part| name.contains(part));
            if is_usual || is_for_kubelet {
                has_manifests |= self.take(File::read(path)?, false);
            } else if may_be_for_node && let Ok(file) = File::read(path) {
                let documents = self.parser.documents(&file);
                if FileType::of_contents(&file, &documents) != FileType::Objects {
                    has_manifests |= self.take(file, false);
                }
            }
        }
        let problem = Problem::Invalid("it holds no manifests".into());
        if has_manifests { Ok(()) } else { Err(Error { file: folder.display().to_string(), line: None, problem }) }
    }

    /// Returns whether the file is meant as manifests. One that was named must be, and one in a folder need not.
    fn take(&mut self, file: File, is_named: bool) -> bool {
        let documents = self.parser.documents(&file);
        let path = Path::new(&file.name);
        let told = self.file_type.or_else(|| FileType::of_path(path));
        let file_type = told.unwrap_or_else(|| FileType::of_contents(&file, &documents));
        if file_type == FileType::Objects || (is_named && documents.is_empty()) {
            return self.take_objects(&file, documents, is_named);
        }
        match documents.into_iter().next() {
            Some(Ok(document)) => self.keep(&file, 0, document),
            Some(Err(error)) if is_past_limit(&error) => {
                self.input.problems.push(error);
                return true;
            }
            _ => {}
        }
        self.parser.keep(file.bytes.len());
        match file_type {
            FileType::KubeletConfig => self.input.node_files.push(node_files::kubelet_config(&file.name, &file.bytes)),
            _ => self.static_pods.entry(path.parent().unwrap_or(path).into()).or_default().push(file),
        }
        true
    }

    fn take_objects(&mut self, file: &File, documents: Vec<Result<Document, Error>>, is_named: bool) -> bool {
        let is_object = |document: &Result<Document, Error>| match document {
            Ok(document) => objects::is_meant_as_object(document),
            Err(_) => has_keys_of_object(file),
        };
        if !documents.iter().any(is_object) {
            let problem = match documents.into_iter().next() {
                None => file.error_at(1, "it is empty: check the command or the values that should have filled it"),
                Some(Ok(document)) => file.error_at(document.line, objects::why_no_object(&document)),
                Some(Err(error)) => error,
            };
            self.input.problems.extend(is_named.then_some(problem));
            return false;
        }
        for document in documents {
            // kubeadm's configuration has the kubelet's among its documents.
            let document = match document {
                Ok(document) if document.text_at("/kind") == node_files::KUBELET_KIND => {
                    self.input.node_files.push(node_files::kubelet_config(&file.name, document.to_text().as_bytes()));
                    self.keep(file, 0, document);
                    continue;
                }
                other => other,
            };
            match document.and_then(|document| Ok((self.objects.add(&document, file)?, document))) {
                Ok((true, document)) => self.keep(file, document.line as u32, document),
                Ok((false, _)) => {}
                Err(error) => self.input.problems.push(error),
            }
        }
        true
    }

    fn keep(&mut self, file: &File, line: u32, document: Document) {
        self.parser.keep(document.approximate_size());
        self.input.documents.insert((file.name.clone(), line), document);
    }
}

/// Whether a whole file was refused, and not only one of its documents.
fn is_past_limit(error: &Error) -> bool {
    error.line.is_none() && matches!(error.problem, Problem::Limit(_))
}

/// Tells a broken manifest from another file that is no YAML. Leaving out the zeros lets this see into UTF-16 too.
fn has_keys_of_object(file: &File) -> bool {
    let text: String = file.bytes.iter().filter(|byte| byte.is_ascii_graphic()).map(|byte| char::from(*byte)).collect();
    text.contains("apiVersion") && (text.contains("metadata") || text.contains(node_files::KUBELET_KIND))
}

/// The files that a kustomization lays over others. They are parts of objects, and would hide the whole ones.
fn patches_named_by(path: &Path, parser: &mut Parser) -> Vec<PathBuf> {
    let file = KUSTOMIZATIONS.iter().any(|name| path.ends_with(name)).then(|| File::read(path).ok()).flatten();
    let documents = file.iter().flat_map(|file| parser.documents(file)).flatten();
    let named = documents.flat_map(|Document { value, .. }| {
        let patches = ["patches", "patchesStrategicMerge"].into_iter().flat_map(|key| value[key].as_array()).flatten();
        patches
            .filter_map(|patch| patch.as_str().or(patch["path"].as_str()))
            .map(|name| path.with_file_name(name))
            .collect::<Vec<_>>()
    });
    named.collect()
}
