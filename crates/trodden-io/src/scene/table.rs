//! Typed access to a scene's TOML, in which every complaint gives its line and what was expected.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::color::decode_srgb;
use crate::keys::{Keyed, Setting};
use crate::source::FileSystem;
use crate::{Error, Note};

/// The text of a scene.
pub(super) struct SceneText<'a> {
    /// What messages call it.
    pub path: &'a Path,
    /// What its paths are relative to.
    pub folder: &'a Path,
    pub text: &'a str,
    pub fs: &'a FileSystem,
}

impl<'a> SceneText<'a> {
    pub fn parse(&self) -> Result<Spanned<DeValue<'a>>, Error> {
        let (table, errors) = DeTable::parse_recoverable(self.text);
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let located = errors
            .iter()
            .map(|error| (error.span().unwrap_or_default().start, error));
        let mut paths = BTreeMap::new();
        self.find_windows_paths(&root, &mut paths);
        let is_in_path = |at| {
            paths
                .range(..=at)
                .next_back()
                .is_some_and(|(_, &end)| at < end)
        };
        let errors = located.filter(|&(at, _)| !is_in_path(at));
        match errors.min_by_key(|&(at, _)| at) {
            Some((at, error)) => Err(self.error(at, error.message())),
            None => Ok(root),
        }
    }

    pub fn root(&'a self, root: &'a Spanned<DeValue<'a>>) -> Value<'a> {
        Value {
            scene: self,
            key: "the scene",
            node: root,
        }
    }

    fn line(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }

    fn error(&self, offset: usize, cause: impl Display) -> Error {
        Error::Scene {
            path: self.path.to_owned(),
            line: self.line(offset),
            cause: cause.to_string(),
        }
    }

    /// A string such as `"maps\new.png"`, as it was typed. To TOML its backslashes are escapes,
    /// either invalid or of control characters, which no name has.
    fn windows_path(&self, span: Range<usize>) -> Option<&'a str> {
        let quoted = self.text.get(span).filter(|quoted| quoted.contains('\\'))?;
        let typed = quoted.strip_prefix('"')?.strip_suffix('"')?;
        let is_plain = |value: &DeValue| {
            value
                .as_str()
                .is_some_and(|s| !s.contains(char::is_control))
        };
        let is_valid = DeValue::parse(quoted).is_ok_and(|value| is_plain(value.get_ref()));
        (!is_valid && !typed.contains('"')).then_some(typed)
    }

    /// Adds where each such string starts and ends.
    fn find_windows_paths(&self, node: &Spanned<DeValue>, found: &mut BTreeMap<usize, usize>) {
        let search = |node| self.find_windows_paths(node, found);
        match node.get_ref() {
            DeValue::Table(table) => table.values().for_each(search),
            DeValue::Array(array) => array.iter().for_each(search),
            _ => found.extend(
                self.windows_path(node.span())
                    .map(|_| (node.span().start, node.span().end)),
            ),
        }
    }
}

/// What a key holds.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    scene: &'a SceneText<'a>,
    key: &'a str,
    node: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    /// An error on this value's line.
    pub fn error(self, cause: impl Display) -> Error {
        self.scene.error(self.node.span().start, cause)
    }

    /// A warning that says of this key that it `does` something.
    pub fn warning(self, does: &str) -> Note {
        let line = self.scene.line(self.node.span().start);
        Note {
            path: self.scene.path.to_owned(),
            message: format!("{} on line {line} {does}", self.key),
            is_warning: true,
        }
    }

    pub fn expected(self, expected: impl Display) -> Error {
        let typed = self.scene.text.get(self.node.span()).unwrap_or_default();
        let found = match self.node.get_ref() {
            DeValue::Table(_) => "a table",
            DeValue::Array(_)
                if typed.starts_with("[[")
                    && self
                        .items()
                        .is_some_and(|mut items| items.any(Self::is_table)) =>
            {
                "a list of tables"
            }
            DeValue::Array(_) if typed.len() > 60 || typed.contains('\n') => "a list",
            _ => typed,
        };
        self.error(format!("{} is {found}, expected {expected}", self.key))
    }

    pub fn is_table(self) -> bool {
        self.node.get_ref().is_table()
    }

    pub fn is_list(self) -> bool {
        self.node.get_ref().is_array()
    }

    fn items(self) -> Option<impl Iterator<Item = Self>> {
        Some(
            self.node
                .get_ref()
                .as_array()?
                .iter()
                .map(move |node| Self { node, ..self }),
        )
    }

    /// The items of a list, or the value itself if it is none.
    pub fn one_or_more(self) -> Vec<Self> {
        self.items().map_or(vec![self], Iterator::collect)
    }

    pub fn boolean(self) -> Result<bool, Error> {
        self.node
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.expected("true or false"))
    }

    fn as_number(self) -> Option<f64> {
        match self.node.get_ref() {
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
                .ok()
                .map(|n| n as f64),
            DeValue::Float(x) => x
                .as_str()
                .parse()
                .ok()
                .filter(|&x: &f64| (x as f32).is_finite()),
            _ => None,
        }
    }

    pub fn number(self) -> Result<f64, Error> {
        self.as_number()
            .ok_or_else(|| self.expected("a finite number"))
    }

    pub fn float(self) -> Result<f32, Error> {
        Ok(self.number()? as f32)
    }

    pub fn float_in(self, range: RangeInclusive<f32>) -> Result<f32, Error> {
        let expected = || self.expected(format!("{} to {}", range.start(), range.end()));
        self.float()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(expected)
    }

    pub fn whole(self) -> Result<u32, Error> {
        let whole = self
            .as_number()
            .filter(|&number| f64::from(number as u32) == number);
        whole
            .map(|number| number as u32)
            .ok_or_else(|| self.expected("a whole number, not negative"))
    }

    pub fn whole_in(self, range: RangeInclusive<u32>) -> Result<u32, Error> {
        let (low, high) = (range.start(), range.end());
        let expected = || self.expected(format!("a whole number from {low} to {high}"));
        self.whole()
            .ok()
            .filter(|n| range.contains(n))
            .ok_or_else(expected)
    }

    /// A list of numbers, of which messages show the `form`, such as `[x, z]`.
    pub fn numbers<const N: usize>(self, form: &str) -> Result<[f64; N], Error> {
        let numbers = self
            .items()
            .and_then(|items| items.map(Self::as_number).collect::<Option<Vec<_>>>());
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.ok_or_else(|| self.expected(format!("{N} finite numbers: {form}")))
    }

    /// As [`numbers`](Self::numbers), but one number stands for all.
    pub fn extents<const N: usize>(self, form: &str) -> Result<[f64; N], Error> {
        self.as_number()
            .map_or_else(|| self.numbers(form), |number| Ok([number; N]))
    }

    pub fn text(self) -> Result<&'a str, Error> {
        let text = self
            .scene
            .windows_path(self.node.span())
            .or(self.node.get_ref().as_str());
        let text = text.ok_or_else(|| self.expected("text in quotes"))?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.expected("UTF-8: save the scene in that encoding"));
        }
        Ok(text)
    }

    /// What the name that this holds stands for.
    pub fn choice<T: Clone>(self, choices: &[(&str, T)]) -> Result<T, Error> {
        let chosen = choices
            .iter()
            .find(|(name, _)| Some(*name) == self.node.get_ref().as_str());
        let names: Vec<String> = choices
            .iter()
            .map(|(name, _)| format!("{name:?}"))
            .collect();
        let expected = || self.expected(format!("one of {}", names.join(", ")));
        chosen
            .map(|(_, choice)| choice.clone())
            .ok_or_else(expected)
    }

    /// An sRGB colour as linear RGB.
    pub fn color(self) -> Result<Vec3, Error> {
        let digits = self
            .node
            .get_ref()
            .as_str()
            .and_then(|text| text.strip_prefix('#'));
        let digits = digits.filter(|d| d.len() == 6 && d.bytes().all(|c| c.is_ascii_hexdigit()));
        let color = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = color
            .ok_or_else(|| self.expected("a colour: \"#rrggbb\""))?
            .to_be_bytes();
        Ok(rgb
            .map(|level| decode_srgb(f32::from(level) / 255.0))
            .into())
    }

    /// A path, which need not exist.
    pub fn any_path(self) -> Result<PathBuf, Error> {
        match self.text()? {
            "" => Err(self.expected("a path")),
            text => Ok(self
                .scene
                .fs
                .locate(text, self.scene.path, self.scene.folder)),
        }
    }

    /// The path of a file or folder that exists.
    pub fn path(self) -> Result<PathBuf, Error> {
        let path = self.any_path()?;
        match self.scene.fs.find(&path) {
            Ok(()) => Ok(path),
            Err(error) => Err(self.error(format!("{}: {}: {error}", self.key, path.display()))),
        }
    }

    /// A table that may hold `keys` and no others.
    pub fn table(self, keys: &[&str]) -> Result<Table<'a>, Error> {
        let table = self.any_table()?;
        let unknown = (table.entries)
            .keys()
            .filter(|key| !keys.contains(&&**key.get_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let (table, keys) = (self.key, keys.join(", "));
            let cause = format!("unknown key `{key}` in {table}, expected one of {keys}");
            return Err(self.scene.error(key.span().start, cause));
        }
        Ok(table)
    }

    /// A table, whatever its keys.
    pub fn any_table(self) -> Result<Table<'a>, Error> {
        let Some(entries) = self.node.get_ref().as_table() else {
            return Err(self.expected(format!("one table, such as [{}]", self.key)));
        };
        Ok(Table {
            value: self,
            entries,
        })
    }
}

/// A table of the scene.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub value: Value<'a>,
    entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        let (key, node) = self.entries.get_key_value(key)?;
        Some(Value {
            key: key.get_ref(),
            node,
            ..self.value
        })
    }

    /// A key without a default.
    pub fn require(self, key: &str, expected: &str) -> Result<Value<'a>, Error> {
        let cause = || format!("{} has no `{key}`, expected {expected}", self.value.key);
        self.get(key).ok_or_else(|| self.value.error(cause()))
    }

    /// What `read` makes of a key, if it is there.
    pub fn read<T>(
        self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(key).map(read).transpose()
    }

    /// Replaces a default by what `read` makes of a key, if it is there.
    pub fn set<T>(
        self,
        key: &str,
        setting: &mut T,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<(), Error> {
        if let Some(value) = self.get(key) {
            *setting = read(value)?;
        }
        Ok(())
    }

    /// Replaces each default of `described` whose key is there.
    pub fn fill<T: Keyed>(self, described: &mut T) -> Result<(), Error> {
        for (key, value) in T::KEYS
            .iter()
            .filter_map(|key| Some((key, self.get(key.name)?)))
        {
            match (key.setting)(described) {
                Setting::Number(setting) => {
                    let number = match setting.is_whole() {
                        true => value.whole()?.into(),
                        false => value.number()?,
                    };
                    if let Some(limits) = key
                        .limits
                        .as_ref()
                        .filter(|limits| !limits.contains(&number))
                    {
                        return Err(value.expected(format!(
                            "{} to {}",
                            limits.start(),
                            limits.end()
                        )));
                    }
                    setting.set(Some(number));
                }
                Setting::Limits(setting) => {
                    *setting = Some(value.numbers("[from, to]")?.map(|limit| limit as f32))
                }
                Setting::Switch(setting) => *setting = value.boolean()?,
                Setting::Color(setting) => *setting = value.color()?,
                Setting::Choice(setting) => {
                    let choices: Vec<_> = setting.names().iter().copied().zip(0..).collect();
                    setting.set(value.choice(&choices)?);
                }
            }
        }
        Ok(())
    }

    /// The same table, whose complaints that name no key go on the line of this one, if it is there.
    pub fn blaming(self, key: &str) -> Self {
        let value = self.get(key).unwrap_or(self.value);
        Self { value, ..self }
    }

    pub fn table(self, key: &str, keys: &[&str]) -> Result<Option<Self>, Error> {
        self.read(key, |value| value.table(keys))
    }

    /// Each `[[key]]`.
    pub fn tables(self, key: &str, keys: &[&str]) -> Result<Vec<Self>, Error> {
        let Some(value) = self.get(key) else {
            return Ok(Vec::new());
        };
        match value.items() {
            Some(items) => items.map(|item| item.table(keys)).collect(),
            None => Err(value.expected(format!("tables in double brackets: [[{key}]]"))),
        }
    }

    /// Refuses any of `keys`, which would have no effect here for that `reason`.
    pub fn forbid(self, keys: &[&str], reason: &str) -> Result<(), Error> {
        match keys.iter().find_map(|key| self.get(key)) {
            Some(value) => Err(value.error(format!("{} {reason}", value.key))),
            None => Ok(()),
        }
    }

    /// Puts the core's complaint on the line of the key that it names, or else on the table's.
    pub fn check<T>(self, result: Result<T, trodden::Error>) -> Result<T, Error> {
        result.map_err(|error| {
            let key = match &error {
                trodden::Error::Invalid { name, .. } => self.get(name),
                _ => None,
            };
            key.unwrap_or(self.value).error(error)
        })
    }
}

/// A scene's text as plain TOML: with forward slashes in the paths whose backslashes it would misread.
pub(crate) fn with_forward_slashes(text: &str) -> String {
    let (path, mut spans, mut plain) = (Path::new(""), BTreeMap::new(), text.to_owned());
    let source = SceneText {
        fs: &FileSystem::Disk,
        path,
        folder: path,
        text,
    };
    source
        .parse()
        .iter()
        .for_each(|root| source.find_windows_paths(root, &mut spans));
    spans.into_iter().for_each(|(start, end)| {
        plain.replace_range(start..end, &text[start..end].replace('\\', "/"))
    });
    plain
}
