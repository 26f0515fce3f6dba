//! The kinds of thing that a library name can be.

use super::expression::Glue;

#[derive(Clone, Copy)]
pub enum Purpose {
    Constant(Constant),
    /// As a method, this and `Outcome` take the receiver for their first argument.
    Function(Function),
    Outcome(Outcome),
    /// A method whose receiver is only a handle.
    Detached(Outcome),
}

#[derive(Clone, Copy)]
pub enum Constant {
    /// Another name for a module.
    Alias(&'static str),
    Argv,
    Environment,
    /// The path of the interpreter itself.
    Interpreter(&'static str),
    Stdin,
}

/// What a call without effects returns.
#[derive(Clone, Copy)]
pub enum Function {
    /// Its first argument, for our purposes.
    Same,
    /// Something that shows all its arguments.
    Shows,
    /// Something that shows its first argument.
    Derived,
    /// A length or a truth value.
    Measure,
    Decode,
    Import,
    /// The list, after giving each item to a callback.
    Each,
    Map,
    /// Python's `map`, which takes the function first.
    MapOver,
    /// What Python iterates over, which for a mapping is its keys.
    Iterate,
    Enumerate,
    Keys,
    Values,
    Pairs,
    Get,
    Getenv,
    Skip,
    NextArgument,
    Printf,
    Format,
    Join,
    Split,
    ShellWords,
    Fixed(&'static str),
    FixedPath(&'static str),
    Temp,
    TempWithHandle,
    Path,
    JoinPaths(Glue),
    ExpandPath,
    Parent,
    Basename,
    Glob,
    /// The paths in a folder, with this between the folder and the pattern.
    Children(&'static str),
    EntryNames,
    Walk,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Read,
    Write,
    /// Reads or writes, by its mode.
    Open,
    OpenArchive,
    /// Puts the path that follows `skip` other arguments into an archive.
    Pack {
        skip: usize,
    },
    /// An ORM drops all its tables.
    DropTables,
    /// An ORM deletes the rows that meet a condition, if it is given one.
    DeleteRows,
    Delete(Depth),
    Copy(Depth),
    Move,
    ChangeFolder,
    LoadDotenv,
    ReadDotenv,
    Shell,
    /// Starts the program that follows `skip` other arguments.
    Spawn {
        skip: usize,
    },
    /// A shell for one string and a program for several, among the first `operands` arguments.
    System {
        operands: usize,
    },
    Print,
    /// Prints if one of the arguments is the terminal.
    Dump,
    Request,
    Download,
    Socket,
    Dial,
    DialAddress,
    Query,
    Evaluate,
    DefineFunction,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Single,
    Tree,
    ByOption,
}
