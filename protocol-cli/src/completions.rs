//! `completions`: prints a shell's completion script.

use clap_complete::Shell;

use crate::outcome::{Outcome, Stop, Verdict, print};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "completions bash > completions.bash")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

impl Arguments {
    pub fn run(self, mut definition: clap::Command) -> Outcome {
        let program = definition.get_name().to_owned();
        let mut generate = |name: &str| {
            let mut script = Vec::new();
            definition = std::mem::take(&mut definition).name(name.to_owned());
            clap_complete::generate(self.shell, &mut definition, name, &mut script);
            String::from_utf8(script).map_err(Stop::because)
        };
        let script = if self.shell == Shell::Bash {
            // The generator works only for a name that is one word. The program's own name is needed
            // only at the end of the lines that register the script.
            let word =
                program.replace(|c: char| !c.is_ascii_alphanumeric(), "_").replace("__", "_0");
            let quoted = format!("'{}'", program.replace('\'', r"'\''"));
            generate(&word)?.replace(&format!(" default {word}\n"), &format!(" default {quoted}\n"))
        } else if program.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            generate(&program)?
        } else {
            let cause =
                format!("there is no {} script for a program named {program:?}", self.shell);
            return Err(Stop::because(format!(
                "{cause}; name it with letters, digits, `-` and `_`"
            )));
        };
        print(script).map(|()| Verdict::Good)
    }
}
