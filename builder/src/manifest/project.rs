//! Resolves the chosen projects: their tables are merged, expanded, and checked against this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use planner::{ProjectSpec, RocmVersion, Upstream};
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, codes};

use super::keys::{ProjectKeys, Recipe};
use super::scope::{ProjectScope, Scope};
use super::tree::Value;
use super::{Folders, Manifest, Release, Revision, Selection, checkout_of, schema, tree, version};

#[derive(Clone, Debug)]
pub struct Project {
    pub name: String,
    /// Where the manifest defines it.
    pub place: Place,
    package_places: BTreeMap<String, Place>,
    pub origin: Origin,
    /// The source root or the manifest's folder if that holds the sources, and otherwise the source folder.
    pub root: PathBuf,
    pub revision: Option<Revision>,
    /// `None` leaves it to CMake.
    pub version: Option<String>,
    /// The positions of all projects that it builds against, directly or not, in ascending order.
    pub upstream: Vec<usize>,
    pub ships: bool,
    /// The CMake install components that its packages claim.
    pub components: BTreeSet<String>,
    pub recipe: Recipe,
    pub spec: ProjectSpec,
    pub manifest_dir: PathBuf,
    pub folders: Folders,
    /// Its sources, and the programs that its keys name, if they are not there. It cannot be built then.
    pub absent: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    CMake(PathBuf),
    /// An install tree that is built already.
    Tree(PathBuf),
}

impl Project {
    /// An environment variable of its steps, unless that is unset or empty.
    pub fn variable(&self, name: &str) -> Option<String> {
        let written = self.recipe.env.get(name).map(|value| value.0.clone());
        written.or_else(|| std::env::var(name).ok()).filter(|value| !value.is_empty())
    }

    /// The outermost folder that its sources belong to: its root, or the top of their git checkout.
    pub fn checkout(&self) -> &Path {
        let top = checkout_of(self.origin.folder());
        top.filter(|top| self.root.starts_with(top)).unwrap_or(&self.root)
    }

    /// Where the manifest defines this project's package of that name, or this project.
    pub fn place_of(&self, name: &str) -> Option<&Place> {
        self.package_places.get(name).or((self.name == name).then_some(&self.place))
    }
}

impl Origin {
    pub fn folder(&self) -> &Path {
        let (Self::CMake(folder) | Self::Tree(folder)) = self;
        folder
    }
}

struct Resolver<'a> {
    manifest: &'a Manifest,
    selection: &'a Selection,
    release: &'a Release,
    work_dir: &'a Path,
    base: Option<&'a Path>,
}

impl Manifest {
    /// The chosen projects, each after those that it builds against. `base` is the base's folder.
    pub fn projects(
        &self,
        selection: &Selection,
        release: &Release,
        work_dir: &Path,
        base: Option<&Path>,
    ) -> anyhow::Result<Vec<Project>> {
        let resolver = Resolver { manifest: self, selection, release, work_dir, base };
        let tables = resolver.tables().map_err(Refusal::usage)?;
        let mut order = self.order(&tables).map_err(Refusal::usage)?;
        order.retain(|(name, _)| resolver.is_chosen(name, &tables[name]));

        let (mut projects, mut mistakes) = (vec![], vec![]);
        for (name, earlier) in &order {
            let upstream = (0..order.len()).filter(|&at| earlier.contains(order[at].0)).collect();
            match resolver.project(name, tables[name].clone(), upstream) {
                Ok(project) => projects.push(project),
                Err(mistake) if mistakes.contains(&mistake) => {}
                Err(mistake) => mistakes.push(mistake),
            }
        }
        if order.is_empty() {
            mistakes.push(
                Diagnostic::new(codes::NO_PROJECT, "every project is optional")
                    .help("choose some with --with"),
            );
        }
        if mistakes.is_empty() { Ok(projects) } else { Err(Refusal::Usage(mistakes).into()) }
    }
}

impl<'a> Resolver<'a> {
    /// Each project's keys: those of `[build]`, then its own, then each variant's.
    fn tables(&self) -> Result<BTreeMap<&'a str, Value>, Diagnostic> {
        let Self { manifest, selection, .. } = *self;
        let defined = selection.defines.iter().filter_map(|define| define.project.as_ref());
        selection.with.iter().chain(defined).try_for_each(|name| manifest.expect_named(name))?;

        let variants = manifest.variants(&selection.variants)?;
        let mut tables = BTreeMap::new();
        for own in manifest.project_tables() {
            let name = tree::name(own).expect("the outline is checked").into_inner();
            let mut table = own.clone();
            let mut layers = vec![manifest.table("build"), schema::take::<Recipe>(&mut table)];
            for variant in &variants {
                layers.push(schema::take::<Recipe>(&mut (*variant).clone()));
                layers.extend(
                    variant.get_ref().get("project").and_then(|all| all.get_ref().get(name)).cloned(),
                );
            }
            layers.into_iter().try_for_each(|layer| tree::merge(&mut table, layer, &manifest.sources))?;
            tables.insert(name, table);
        }
        Ok(tables)
    }

    fn is_chosen(&self, name: &str, table: &Value) -> bool {
        let is_optional =
            table.get_ref().get("optional").and_then(|value| value.get_ref().as_bool()) == Some(true);
        let is_named = self.selection.with.iter().chain(&self.release.with).any(|with| with == name);
        !tree::is_removed(table) && (is_named || !is_optional)
    }

    fn project(&self, name: &str, mut table: Value, upstream: Vec<usize>) -> Result<Project, Diagnostic> {
        let sources = &self.manifest.sources;
        let defined_at = table.get_ref().get("name").unwrap_or(&table).span();
        let folders = Folders(self.work_dir.join("builds").join(self.release.variant_name()).join(name));
        let mut scope = Scope::outside_projects(sources, self.selection);
        let origin = self.origin(name, &mut table, &scope)?;
        let has_sources = scope.absent.borrow().is_empty();
        scope.project = Some(ProjectScope {
            prefix: &self.release.settings.prefix,
            patch_number: self.release.settings.rocm_version.map(RocmVersion::patch_number),
            source: origin.folder(),
            folders: &folders,
            base: self.base,
            search_path: std::env::var_os("PATH"),
            compiler: None,
        });
        let recipe = schema::take::<Recipe>(&mut table);
        let mut recipe = match origin {
            Origin::CMake(_) => super::recipe::resolve(recipe, &mut scope, !upstream.is_empty())?,
            Origin::Tree(_) => Recipe::default(),
        };
        let defines = self.selection.defines.iter();
        for define in defines.filter(|define| define.project.as_ref().is_none_or(|project| project == name)) {
            recipe.options.set(&define.key, &define.value);
        }

        tree::prune(&mut table);
        tree::remove(&mut table, "remove");
        scope.expand(&mut table)?;
        let switch = table.get_ref().get("package").and_then(|package| package.get_ref().as_bool());
        let ships = switch.unwrap_or(true);
        if switch.is_some() {
            tree::remove(&mut table, "package");
        }
        let keys = schema::take::<ProjectKeys>(&mut table);
        let packages = tree::items(table.get_ref().get("package")).iter();
        let names = packages.clone().filter_map(tree::name);
        let package_places = names.map(|name| (name.to_string(), sources.place(name.span()))).collect();
        let components = packages.flat_map(|package| tree::strings(package.get_ref().get("components")));
        let root = self.selection.source_root.as_deref().unwrap_or(sources.folder(defined_at.clone()));
        let root = self.selection.moved.get(name).map_or(root, |moved| &moved.root);
        let root = root.canonicalize().ok().filter(|root| origin.folder().starts_with(root));
        let root = root.unwrap_or_else(|| origin.folder().to_owned());
        Ok(Project {
            name: name.to_owned(),
            place: sources.place(defined_at.clone()),
            components: components.map(|component| component.to_string()).collect(),
            version: if has_sources { self.version(name, keys, &origin, ships)? } else { None },
            package_places,
            upstream,
            ships,
            recipe,
            spec: sources.deserialize(table)?,
            manifest_dir: sources.folder(defined_at).to_owned(),
            root,
            revision: self.selection.revisions.get(name).cloned().or_else(|| match &origin {
                Origin::CMake(source) => Revision::of(source),
                Origin::Tree(_) => None,
            }),
            origin: origin.clone(),
            folders: folders.clone(),
            absent: scope.absent.take(),
        })
    }

    fn origin(&self, name: &str, table: &mut Value, scope: &Scope<'_>) -> Result<Origin, Diagnostic> {
        let sources = &self.manifest.sources;
        let (source, built) = (scope.take(table, "source")?, scope.take(table, "tree")?);
        // Across manifests the later key wins, so that a user can put a tree in a source's place.
        let is_tree = built.as_ref().is_some_and(|built| {
            source.as_ref().is_none_or(|source| sources.rank(source.span()) < sources.rank(built.span()))
        });
        if let (Some(source), Some(built)) = (&source, &built)
            && sources.rank(source.span()) == sources.rank(built.span())
        {
            let both = sources.error(
                built.span(),
                codes::INVALID_VALUE,
                "a project has a source or a tree, not both",
            );
            return Err(both.help("keep `source` to build it, or `tree` if it is built already"));
        }
        let written = if is_tree { built } else { source.or_else(|| table.get_ref().get("name").cloned()) };
        let mut written = written.expect("the outline is checked");
        sources.anchor(&mut written, self.selection.source_root.as_deref().filter(|_| !is_tree));
        let missing = |cause| sources.error(written.span(), codes::MISSING_SOURCE, cause);
        let moved = self.selection.moved.get(name).map(|moved| Ok(moved.folder.clone()));
        let folder: PathBuf = moved.unwrap_or_else(|| sources.deserialize(written.clone()))?;
        let finding = match folder.canonicalize() {
            Ok(real) if is_tree && real.is_dir() => return Ok(Origin::Tree(real)),
            Ok(real) if real.join("CMakeLists.txt").is_file() => return Ok(Origin::CMake(real)),
            Ok(real) if real.is_dir() => missing(format!("{} has no CMakeLists.txt", folder.display())).help(
                "check out the sources and their submodules, or write `tree` for one that is built already",
            ),
            _ if sources.folder(written.span()).to_str().is_none() => {
                missing(format!("the path {} is not UTF-8", folder.display()))
                    .help("rename the folders that lead to the manifest")
            }
            _ => missing(format!("there is no folder {}", folder.display())).help(match is_tree {
                true => "a tree is relative to the manifest",
                false => "set `source`, or name the folder that it is relative to with --source-root",
            }),
        };
        scope.note_absent(finding);
        Ok(if is_tree { Origin::Tree(folder) } else { Origin::CMake(folder) })
    }

    fn version(
        &self,
        name: &str,
        keys: Value,
        origin: &Origin,
        ships: bool,
    ) -> Result<Option<String>, Diagnostic> {
        let sources = &self.manifest.sources;
        let place = sources.place(
            ["version", "version-file"]
                .iter()
                .find_map(|key| keys.get_ref().get(key))
                .unwrap_or(&keys)
                .span(),
        );
        let keys: ProjectKeys = sources.deserialize(keys)?;
        let file = origin.folder().join(keys.version_file.as_deref().unwrap_or(Path::new("VERSION")));
        let unknown = |cause: String| Diagnostic::new(codes::INVALID_VERSION, cause).at(place.clone());
        match (keys.version, origin) {
            (Some(version), _) => match version.parse::<Upstream>() {
                Ok(_) => Ok(Some(version)),
                Err(cause) => {
                    Err(unknown(cause.to_string()).help("write one such as \"1.2.0\" or \"1.2.0-rc1\""))
                }
            },
            _ if file.is_file() => version::read(&file).map(Some),
            _ if keys.version_file.is_some() => Err(unknown(format!("there is no file {}", file.display()))
                .help("`version-file` is relative to the project's source")),
            (None, Origin::CMake(source)) if version::is_in_cmake(source) => Ok(None),
            _ if !ships => Ok(None),
            _ => Err(version::missing(name).at(place)),
        }
    }
}
