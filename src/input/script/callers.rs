//! The variables by which whoever runs a script can change what it does.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::input::Context;
use crate::syntax::shell::is_name_char;

/// They describe the machine, and switch nothing.
const OF_THE_MACHINE: [&str; 4] = ["SPARK_HOME", "PATH", "HOME", "PWD"];

/// Those that the code reads with a default, or that are in the environment now.
pub fn callers_variables(code: &str, context: &Context) -> BTreeSet<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(\{)?([A-Za-z_][A-Za-z0-9_]*)(:?[-=+?])?").expect("the pattern is valid")
    });
    let references = REFERENCE.captures_iter(code).filter(|found| {
        let has_default = found.get(1).is_some() && found.get(3).is_some();
        (has_default || context.env.contains_key(&found[2])) && !OF_THE_MACHINE.contains(&&found[2])
    });
    references.map(|found| found[2].to_owned()).collect()
}

/// A variable that the code, in any language, names, and whose value here is in `new` and not in the code.
pub fn copied_variable<'a>(new: &str, code: &str, context: &'a Context) -> Option<&'a str> {
    // A shorter value may be there by chance.
    const DISTINCTIVE_LEN: usize = 8;
    let is_copied = |(name, value): &(&String, &String)| {
        value.len() >= DISTINCTIVE_LEN
            && new.contains(*value)
            && !code.contains(*value)
            && !OF_THE_MACHINE.contains(&name.as_str())
            && code.split(|c| !is_name_char(c)).any(|word| word == *name)
    };
    context.env.iter().find(is_copied).map(|(name, _)| name.as_str())
}
