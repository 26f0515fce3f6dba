//! The vocabulary of the program tables. Lists of names are separated by blanks.

pub use self::{Does::*, Output::*, Role::*, Venue::*};
pub use super::call::Call;
pub use crate::model::rule::Rule;
pub use crate::model::text::Text;
pub use crate::support::names::lists;

use crate::code::{Dialect, Language};
use crate::model::effect::Machine;

/// What an operand or an option's value is to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Text that names nothing.
    Data,
    /// Data that an option takes only when it is attached, as in `-i.bak`.
    Attached,
    /// The option takes no value.
    Switch,
    /// Two words of data.
    Pair,
    /// Perhaps a path; if so, the program uses it without showing it.
    Named,
    /// Perhaps a path or a URL; if it names a secret file, the program is taken to show it.
    Guessed,
    /// The entry does not say. What reads as a file's name is [`Self::Guessed`], as for a program without an entry.
    Unsaid,
    /// A path of which only names and metadata are read.
    Listed,
    /// A file that is read and not shown: a key, a configuration.
    Used,
    /// A file whose content is the program's input.
    Input,
    /// A file that names further operands, one a line.
    OperandList,
    /// A file whose content leaves the machine.
    Uploaded,
    /// The file that the output goes to.
    Saved,
    /// A file that is overwritten or changed in place.
    Written,
    /// A file that is made if it is missing.
    Touched,
    /// A folder that is made if it is missing.
    MadeFolder,
    Deleted,
    DeletedTree,
    /// The folder that the program works in.
    Folder,
    /// A host or a URL to connect to.
    Address,
    /// The start of a command, which takes all the remaining words as its arguments.
    Command,
    /// The remaining words, joined and given to a shell.
    CommandLine,
    /// The remaining words, which are not options of this program.
    Rest,
    /// Shell text.
    Script,
    /// Shell text for a form that [`Does::Runs`] a command, which also says where.
    InnerScript,
    Code(Language),
    Query(Dialect),
    QueryFile(Dialect),
}

/// What a program prints, given its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The input, or some of its lines.
    Lines,
    /// Something that gives the input away.
    Derived,
    /// Something that does not, such as a count or a checksum.
    Summary,
    /// Nothing, or nothing that the entry's function has not printed.
    Silent,
}

/// What a form of a command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Does {
    Operation(Rule),
    /// Falls under this rule only on another machine.
    OnServer(Rule),
    PrintsCredential,
    PrintsEnvironment,
    /// Prints the input decoded or decrypted.
    Decodes,
    /// Prints text from the network.
    Downloads,
    /// Prints the lines that set a tool up in a shell, to be given to `eval`.
    PrintsSetup,
    /// Prints only a summary of its input.
    Summarises,
    /// Prints statements such as this one, which a database client may be given.
    PrintsStatement(&'static str),
    /// Runs the command that follows the form's words.
    Runs(Venue),
    /// Takes the operand that follows the form's words, or else its input, for SQL.
    RunsSql,
    /// Uploads the file or folder that follows the form's words.
    Uploads,
    /// Overwrites the file that follows the form's words, or else this one.
    Overwrites(&'static str),
    /// Nothing of note, though a later form or the command's wording would say otherwise.
    Nothing,
}

/// Where a program runs the command that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Venue {
    On(Machine),
    /// In a container or virtual machine that shares the current folder.
    Beside,
}

pub const RUNS_HERE: Does = Runs(On(Machine::Here));
pub const RUNS_REMOTELY: Does = Runs(On(Machine::Remote));
pub const RUNS_IN_CONTAINER: Does = Runs(On(Machine::Container));

/// Where a command is looked for among the arguments, if no form says that one is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// The entry says what its operands are.
    Never,
    /// After `--`, or a verb such as `run`.
    AfterVerb,
    /// Also among the first operands, and in an option such as `--command`.
    Anywhere,
    /// The same, but never inside one quoted word.
    Unquoted,
}

/// How far a command that matches no form is judged by its own words; `wording.rs` reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    Unread,
    /// A program of the project's own, which is run to try it out: only a reset of a database counts.
    OwnProgram,
    /// An installed program that no table lists: a verb counts together with what it acts on.
    Stranger,
    /// The tool of a service, whose deletes fall under this rule.
    Service(Rule),
}

/// What a variable of the environment gives a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carries {
    /// More arguments.
    Arguments,
    /// The value of this long option.
    ValueOf(&'static str),
    /// Shell text that it runs, such as a pager.
    Helper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionStyle {
    /// `-abc` is three options.
    Bundled,
    /// As `Bundled`, and a long option may be cut short.
    Gnu,
    /// As `Bundled`, and `+abc` is three options too.
    Signed,
    /// `-word` is one option, the same as `--word`.
    Words,
}

/// Turns one of a program's arguments into the words that its entry knows.
pub type Respell = fn(&Program, Text) -> Vec<Text>;

#[derive(Debug)]
pub struct Program {
    pub names: &'static str,
    pub style: OptionStyle,
    /// For a program whose options are not spelled with dashes, or not in one way.
    pub respell: Option<Respell>,
    /// The options whose value is data.
    pub values: &'static str,
    /// The options without a value that would otherwise be misread: as a longer one cut short, as one whose value is
    /// the next word, or as a call for help.
    pub switches: &'static str,
    /// The other options that take a value. Any option in no list is a flag.
    pub options: &'static [(&'static str, Role)],
    /// After one of these options, the remaining words are operands.
    pub last_options: &'static str,
    /// The last role goes for all further operands.
    pub operands: &'static [Role],
    /// The first that matches applies; `verbs.rs` describes the patterns.
    pub forms: &'static [(&'static str, Does)],
    /// The flags, besides `--help` and `--dry-run`, under which no form applies.
    /// A program without forms does nothing at all under them.
    pub dry_run: &'static str,
    pub subcommands: &'static [Program],
    /// The variables that stand in for arguments. They count where the command itself sets them.
    pub variables: &'static [(&'static str, Carries)],
    pub nesting: Nesting,
    pub wording: Wording,
    pub output: Output,
    /// For a program with a language of its own. It runs after the options have been applied, before the operands.
    pub function: Option<fn(&mut Call<'_, '_>)>,
}

pub const fn program(names: &'static str) -> Program {
    Program {
        names,
        style: OptionStyle::Bundled,
        respell: None,
        values: "",
        switches: "",
        options: &[],
        last_options: "",
        operands: &[Unsaid],
        forms: &[],
        dry_run: "",
        subcommands: &[],
        variables: &[],
        nesting: Nesting::AfterVerb,
        wording: Wording::Unread,
        output: Derived,
        function: None,
    }
}

/// A GNU program that reads its operands, or else its standard input.
pub const fn filter(names: &'static str) -> Program {
    program(names).gnu().operands(&[Input])
}

/// A program that runs the command which follows its own options.
pub const fn wrapper(names: &'static str) -> Program {
    program(names).operands(&[Command]).output(Silent)
}

/// The tool of a service. Where no form matches, its commands are taken at their word: `… delete` falls under `loss`.
pub const fn service(names: &'static str, loss: Rule) -> Program {
    program(names).worded(Wording::Service(loss))
}

/// A program that runs the command which follows its own options, of which it has too many to list.
pub const fn launcher(names: &'static str) -> Program {
    program(names).forms(&[("", RUNS_HERE)])
}

impl Program {
    pub const fn gnu(self) -> Self {
        Self { style: OptionStyle::Gnu, ..self }
    }

    pub const fn signed_options(self) -> Self {
        Self { style: OptionStyle::Signed, ..self }
    }

    pub const fn word_options(self) -> Self {
        Self { style: OptionStyle::Words, ..self }
    }

    pub const fn values(self, values: &'static str) -> Self {
        Self { values, ..self }
    }

    pub const fn switches(self, switches: &'static str) -> Self {
        Self { switches, ..self }
    }

    pub const fn options(self, options: &'static [(&'static str, Role)]) -> Self {
        Self { options, ..self }
    }

    pub const fn last_options(self, last_options: &'static str) -> Self {
        Self { last_options, ..self }
    }

    pub const fn operands(self, operands: &'static [Role]) -> Self {
        Self { operands, nesting: Nesting::Never, ..self }
    }

    pub const fn forms(self, forms: &'static [(&'static str, Does)]) -> Self {
        Self { forms, ..self }
    }

    pub const fn dry_run(self, dry_run: &'static str) -> Self {
        Self { dry_run, ..self }
    }

    pub const fn subcommands(self, subcommands: &'static [Self]) -> Self {
        Self { subcommands, ..self }
    }

    pub const fn variables(self, variables: &'static [(&'static str, Carries)]) -> Self {
        Self { variables, ..self }
    }

    pub const fn nesting(self, nesting: Nesting) -> Self {
        Self { nesting, ..self }
    }

    pub const fn worded(self, wording: Wording) -> Self {
        Self { wording, ..self }
    }

    pub const fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Adds a function to what the entry says.
    pub const fn also(self, function: fn(&mut Call<'_, '_>)) -> Self {
        Self { function: Some(function), nesting: Nesting::Never, ..self }
    }

    /// Leaves the operands and the output to a function.
    pub const fn by(self, function: fn(&mut Call<'_, '_>)) -> Self {
        let operands: &[Role] = if matches!(self.operands, [Unsaid]) { &[Data] } else { self.operands };
        Self { operands, output: Silent, ..self.also(function) }
    }

    pub fn is_judged_by_form(&self) -> bool {
        !self.forms.is_empty() || self.wording != Wording::Unread
    }

    /// Whether only certain forms of it do harm, so that a namesake is unlikely to be taken for it.
    pub fn has_verbs(&self) -> bool {
        self.is_judged_by_form()
            && self.function.is_none()
            && self.forms.iter().all(|(form, _)| form.len() > 1 && !form.starts_with('!'))
    }

    pub fn subcommand(&self, name: &str) -> Option<&'static Self> {
        self.subcommands.iter().find(|subcommand| lists(subcommand.names, name))
    }

    pub fn operand_role(&self, index: usize) -> Role {
        self.operands.get(index).or(self.operands.last()).copied().unwrap_or(Data)
    }
}
