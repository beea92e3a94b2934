//! A Spark version, vendor suffix included.

use std::fmt;
use std::str::FromStr;

use super::features::{self, Feature};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    /// Major, minor and patch. An absent patch is 0.
    pub number: [u32; 3],
    text: String,
}

impl Version {
    /// Reads `3.5`, `3.5.1`, `3.3.2-amzn-0` or `3.3.2.3.3.7190.0-91`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let numeric = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let mut parts = numeric.split('.').map(|part| part.parse().ok());
        let number = [parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0)];
        Some(Self { number, text: text.to_owned() })
    }

    /// The whole version, as Spark reports it.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it is a vendor's build, which may differ from Apache's in ways that we do not know.
    pub fn is_vendors(&self) -> bool {
        self.text.split('.').count() > 3
            || self.text.contains(|c: char| c != '.' && !c.is_ascii_digit())
    }

    /// Such as `3.5`.
    pub fn line(&self) -> String {
        format!("{}.{}", self.number[0], self.number[1])
    }

    /// Whether it names a line such as `3.5`, and no one release.
    pub fn is_line(&self) -> bool {
        self.text.matches('.').count() < 2
    }

    /// Whether both may name one release, whoever built it.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.number[..2] == other.number[..2]
            && (self.is_line() || other.is_line() || self.number == other.number)
    }

    /// `None` for a line whose releases differ in this.
    pub fn has(&self, feature: Feature) -> Option<bool> {
        let [major, minor, patch] = self.number;
        let last = [major, minor, if self.is_line() { u32::MAX } else { patch }];
        Some(feature.includes(self.number)).filter(|&first| first == feature.includes(last))
    }

    /// The Scala of a release that is built for only one.
    pub fn only_scala(&self) -> Option<&'static str> {
        let builds = [(features::ONLY_SCALA_2_12, "2.12"), (features::ONLY_SCALA_2_13, "2.13")];
        builds
            .into_iter()
            .find(|(releases, _)| releases.includes(self.number))
            .map(|(_, scala)| scala)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| "expected a Spark version such as 3.5.1".to_owned())
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
