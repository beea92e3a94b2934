//! `--packages` asks for a release of the plugin that NVIDIA has not published.
//!
//! Its versions are a year and a two-digit month, as in `25.04.0`, and Ivy takes them as text. The
//! Scala 2.13 build exists from 23.12. A release that is newer than our table is not judged.
//!
//! Ask for the release that the finding names.

use crate::catalogue::{Kind, Release, Wanted};
use crate::diagnostic::{Chance, RuleId, Safety};
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::UnknownRelease, Check::Launch(check));

const KEY: &str = "spark.jars.packages";

fn check(launch: &Launch, out: &mut Findings) {
    for jar in launch.jars_of(Kind::PLUGIN).into_iter().filter(|jar| jar.library().is_none()) {
        let (Some((KEY, part)), Some(setting)) = (jar.place(), launch.conf.get(KEY)) else {
            continue;
        };
        let Some((plugin, version)) =
            jar.artifact().and_then(|it| Some((it, it.version.as_ref()?)))
        else {
            continue;
        };
        if version.suffix().is_some() || Release::is_beyond_table(version) {
            continue;
        }
        let is_built = |release: &&Release| !release.shims(plugin.scala.as_deref()).is_empty();
        let mut line = Release::all()
            .iter()
            .filter(is_built)
            .filter(|it| it.version.line() == version.line())
            .peekable();
        let has_line = line.peek().is_some();
        let same = line.find(|release| release.version.patch() == version.patch());
        // A line may have had a patch release that our table lacks.
        if same.is_some_and(|same| same.version == *version) || (has_line && same.is_none()) {
            continue;
        }
        let wanted = Wanted { scala: plugin.scala.clone(), ..launch.wanted() };
        let fitting = wanted.nearest_plugin(Some(version)).map(|it| it.release);
        let later = || Release::all().iter().filter(is_built).find(|it| it.version > *version);
        let Some(meant) = fitting.or(same).or_else(later).map(|release| &release.version) else {
            continue;
        };
        let finding = out.report(jar.span(), format!("{} is not a published release", jar.text));
        finding
            .note("spark-submit will stop with `unresolved dependency`")
            .help(format!("ask for {meant}"));
        if let Some(at) = setting.value.with_gaps()[part.clone()].rfind(version.as_str()) {
            let written = part.start + at..part.start + at + version.as_str().len();
            let change = setting.replacing(written, &meant.as_str().into());
            finding.fix(Safety::Unsafe, format!("ask for plugin {meant}"), [change]);
        }
        if ["spark.jars.repositories", "spark.jars.ivySettings"]
            .iter()
            .any(|key| launch.conf.get(key).is_some())
        {
            finding.unless(Chance::Possible.that("the launch's own repository has such a build"));
        }
    }
}
