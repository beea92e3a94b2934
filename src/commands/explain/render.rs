//! An explanation as text and as JSON.

use annotate_snippets::renderer::{
    DEFAULT_EMPHASIS_STYLE as BOLD, DEFAULT_ERROR_STYLE, DEFAULT_LINE_NUM_STYLE as GUTTER,
    DEFAULT_WARNING_STYLE, Style,
};
use serde_json::{Value, json};

use super::fallbacks::Fallback;
use super::operators::Usage;
use super::ranking::{Explanation, Finding, Remedy};
use super::summary::{Ending, Plugin};
use super::tally::Quote;
use crate::report::{self, Secrets};
use crate::spark::logs::events::MAX_EVENT;

/// More would bury the first, and `--format json` has them all.
const MAX_SHOWN: usize = 5;
const MAX_OPERATORS: usize = 20;

const ALL_ON_GPU: &str = "Every operator of the queries in this log would run on a GPU.\n\n";
const NO_VERDICTS: &str = "\
The log holds no verdict on any query. The plugin logs them as warnings, so look for a call such as
setLogLevel(\"ERROR\") in the job, and see that spark.rapids.sql.explain is ALL.\n\n";

pub fn human(explanation: &Explanation, secrets: &Secrets) -> String {
    let page = Page { secrets };
    let Explanation {
        summary,
        causes,
        symptoms,
        warnings,
        deepest_exception,
        fallbacks,
        has_gpu_plans,
        usage,
        launch_errors,
    } = explanation;
    let is_trial = summary.plugin == Plugin::ExplainOnly;
    let opening =
        summary.lines().into_iter().chain(usage.iter().flat_map(|it| usage_lines(it, is_trial)));
    let mut text = String::from_iter(opening.map(|line| page.shown(&line) + "\n")) + "\n";
    if causes.is_empty() {
        if summary.ending != Ending::Finished
            && (summary.ending == Ending::Failed || (fallbacks.is_empty() && !is_trial))
        {
            text += "No known cause was found.\n\n";
        }
        text += &page.in_full(symptoms, "symptom", DEFAULT_WARNING_STYLE);
        text.extend(deepest_exception.iter().map(|quote| page.deepest(quote)));
    } else {
        text += &page.in_full(causes, "cause", DEFAULT_ERROR_STYLE);
        text += &page.in_brief(symptoms, "symptom");
    }
    text += &page.fallbacks(fallbacks, is_trial);
    if is_trial && fallbacks.is_empty() && usage.is_none() && summary.ending != Ending::Failed {
        text += if *has_gpu_plans { ALL_ON_GPU } else { NO_VERDICTS };
    }
    text += &page.in_brief(warnings, "warning");
    if !launch_errors.is_empty() {
        text = text.trim_end().to_owned()
            + "\n\nThe launch has errors that this log does not show:\n\n";
        text.extend(launch_errors.iter().map(|remedy| page.remedy(remedy)));
    }
    text.trim().replace("\n\n\n", "\n\n") + "\n"
}

fn usage_lines(usage: &Usage, is_trial: bool) -> Vec<String> {
    let (on_gpu, all) = (usage.on_gpu.total(), usage.on_gpu.total() + usage.on_cpu.total());
    let queries = report::count(usage.queries, "query");
    let mut lines = vec![match all {
        0 => "SQL:    no query ran, and the plugin accelerates nothing else".to_owned(),
        _ if is_trial => format!(
            "SQL:    {queries}; the driver's log, not the event log, says what would stay on the CPU"
        ),
        _ => format!(
            "SQL:    {on_gpu} of {all} operators ran on the GPU ({}%), in {queries}",
            on_gpu * 100 / all
        ),
    }];
    let on_cpu = usage.on_cpu.commonest_first();
    if !is_trial {
        let shown = on_cpu.iter().take(MAX_OPERATORS);
        lines
            .extend(shown.map(|(name, count)| {
                format!("cpu[{name}]: {}", report::count(*count, "operator"))
            }));
        lines.extend(left_out(on_cpu.len(), MAX_OPERATORS).map(|line| line.trim_end().to_owned()));
    }
    let lost = usage.lost_executors.commonest_first().into_iter().take(MAX_SHOWN);
    lines.extend(
        lost.map(|(why, count)| format!("lost: {}: {why}", report::count(count, "executor"))),
    );
    let unreadable =
        (usage.unreadable_events > 0).then(|| report::count(usage.unreadable_events, "event"));
    lines.extend(unreadable.map(|events| {
        format!("unchecked: {events}, cut off, damaged or over {} MiB", MAX_EVENT >> 20)
    }));
    lines
}

pub fn json(explanation: &Explanation, secrets: &Secrets) -> serde_json::Result<String> {
    let page = Page { secrets };
    let list =
        |findings: &[Finding]| Value::from_iter(findings.iter().map(|f| page.finding_json(f)));
    let errors = explanation.launch_errors.iter().map(|remedy| page.remedy_json(remedy));
    report::masked_json(
        &json!({
            "summary": explanation.summary,
            "fallbacks": explanation.fallbacks,
            "event_log": explanation.usage,
            "causes": list(&explanation.causes),
            "symptoms": list(&explanation.symptoms),
            "warnings": list(&explanation.warnings),
            "deepest_exception": explanation.deepest_exception,
            "launch_errors": Value::from_iter(errors),
        }),
        secrets,
    )
}

struct Page<'a> {
    secrets: &'a Secrets,
}

impl Page<'_> {
    fn shown(&self, text: &str) -> String {
        self.secrets.line(text)
    }

    fn in_full(&self, findings: &[Finding], label: &str, style: Style) -> String {
        let render = |finding: &Finding| {
            let message = self.shown(&finding.message);
            let mut text =
                format!("{style}{label}[{}]{style:#}{BOLD}: {message}{BOLD:#}\n", finding.rule);
            text += &self.quoted(&finding.quote, &seen(finding));
            text.extend(whereabouts(finding).map(|place| self.remark("note", &place)));
            text.extend(finding.notes.iter().map(|note| self.remark("note", note)));
            match &finding.launch {
                Some(remedy) => text + "\n" + &self.remedy(remedy),
                None => text + &self.remark("help", &finding.help) + "\n",
            }
        };
        first_few(findings, render)
    }

    fn in_brief(&self, findings: &[Finding], label: &str) -> String {
        let render = |finding: &Finding| {
            let Quote { file, line, .. } = &finding.quote;
            self.shown(&format!("{label}: {} ({file}:{line})", finding.message)) + "\n"
        };
        first_few(findings, render)
    }

    fn fallbacks(&self, all: &[Fallback], is_trial: bool) -> String {
        let (own, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.housekeeping.is_none());
        let heading =
            if is_trial { "What would stay on the CPU:" } else { "What stayed on the CPU:" };
        let mut text =
            String::from_iter(all.first().map(|_| format!("\n{BOLD}{heading}{BOLD:#}\n\n")));
        for Fallback { operator, reason, bridge, help, plans, file, line, .. } in
            own.iter().take(MAX_OPERATORS)
        {
            let (label, style) = (if *bridge { "bridge" } else { "cpu" }, DEFAULT_WARNING_STYLE);
            text += &format!("{style}{label}[{operator}]{style:#}: {}\n", self.shown(reason));
            text += &format!(
                " {GUTTER}-->{GUTTER:#} {}:{line} (in {})\n",
                self.shown(file),
                report::count(*plans, "plan")
            );
            text.extend(bridge.then(|| {
                self.remark(
                    "note",
                    "it goes through the CPU bridge, and the rest of its operator stays on the GPU",
                )
            }));
            text.extend(help.iter().map(|help| self.remark("help", help)));
            text += "\n";
        }
        text.extend(left_out(own.len(), MAX_OPERATORS));
        let keeper = others.first().and_then(|it| it.housekeeping);
        text.extend(keeper.map(|kind| format!("The housekeeping queries of {kind} have {} of their own, which --format json lists.\n\n", report::count(others.len(), "reason"))));
        text
    }

    fn remedy(&self, Remedy { diagnostic, patch }: &Remedy) -> String {
        let patch = patch.iter().map(|patch| report::block(patch) + "\n");
        report::diagnostics(std::slice::from_ref(diagnostic), self.secrets)
            + &String::from_iter(patch)
    }

    fn finding_json(&self, finding: &Finding) -> Value {
        json!({
            "rule": finding.rule,
            "message": finding.message,
            "help": finding.help,
            "sides": finding.sides,
            "hosts": finding.hosts,
            "containers": finding.containers,
            "file": finding.quote.file,
            "line": finding.quote.line,
            "count": finding.count,
            "text": finding.quote.text,
            "notes": finding.notes,
            "launch": finding.launch.as_ref().map(|remedy| self.remedy_json(remedy)),
        })
    }

    fn remedy_json(&self, remedy: &Remedy) -> Value {
        let diagnostic = report::Finding::new(&remedy.diagnostic, self.secrets);
        json!({"diagnostic": diagnostic, "patch": remedy.patch})
    }

    fn deepest(&self, quote: &Quote) -> String {
        format!("{BOLD}The deepest exception:{BOLD:#}\n{}\n", self.quoted(quote, ""))
    }

    fn quoted(&self, quote: &Quote, seen: &str) -> String {
        let (file, text) = (self.shown(&quote.file), self.shown(&quote.text));
        format!(
            " {GUTTER}-->{GUTTER:#} {file}:{}{seen}\n  {GUTTER}|{GUTTER:#} {text}\n",
            quote.line
        )
    }

    fn remark(&self, label: &str, text: &str) -> String {
        format!("  {GUTTER}={GUTTER:#} {BOLD}{label}{BOLD:#}: {}\n", self.shown(text))
    }
}

/// " (executor, 40 times)".
fn seen(finding: &Finding) -> String {
    let times = (finding.count > 1).then(|| format!("{} times", finding.count));
    let parts: Vec<_> = finding.sides.iter().map(ToString::to_string).chain(times).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

/// "it happened on node7, in container_1_0001_01_000003".
fn whereabouts(finding: &Finding) -> Option<String> {
    let lists = [("on", &finding.hosts), ("in", &finding.containers)];
    let parts = lists.into_iter().filter(|(_, names)| !names.is_empty()).map(|(word, names)| {
        let shown: Vec<_> = names.iter().take(3).map(String::as_str).collect();
        let more = (names.len() > 3).then(|| format!(" and {} more", names.len() - 3));
        format!("{word} {}{}", shown.join(", "), more.unwrap_or_default())
    });
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| format!("it happened {}", parts.join(", ")))
}

fn first_few(findings: &[Finding], render: impl Fn(&Finding) -> String) -> String {
    findings.iter().take(MAX_SHOWN).map(render).chain(left_out(findings.len(), MAX_SHOWN)).collect()
}

fn left_out(all: usize, shown: usize) -> Option<String> {
    let more = all.checked_sub(shown).filter(|&more| more > 0)?;
    Some(format!("... and {more} more, which --format json lists\n"))
}
