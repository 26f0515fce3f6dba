//! Shallow readers for the code inside a command: inline programs and database statements.
//!
//! They know no policy and touch no disk. In every string that goes in or comes out, the NUL character is a hole: a
//! stretch of text that cannot be worked out.

mod cursor;
mod database;
mod program;
#[cfg(test)]
mod tests;

pub use database::{Dialect, Loss, client_actions, losses};
pub use program::{Language, actions};

const HOLE: &str = "\0";

/// Something that a piece of code does outside itself.
///
/// A path may start with `~`, and is a glob pattern where the code takes it from a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's description covers its fields")]
pub enum Step {
    /// Reads a file's content.
    Read { path: String },
    /// Creates, overwrites, appends to or truncates a file, or makes a folder.
    Write { path: String },
    /// Deletes a file or a folder.
    Delete { path: String, recursive: bool },
    /// Copies a file or a folder.
    Copy { from: String, to: String, recursive: bool },
    /// Moves or renames a file or a folder.
    Move { from: String, to: String },
    /// Changes the working folder.
    ChangeFolder { path: String },
    /// Hands a script to a shell.
    Shell { script: String },
    /// Starts a program without a shell.
    Run { argv: Vec<String> },
    /// Loads a dotenv file into the environment, without showing it.
    LoadDotenv { path: String },
    /// Prints the value of one environment variable.
    PrintVariable { name: String },
    /// Prints the values of all environment variables.
    PrintEnvironment,
    /// Prints all that the shell has put into the code's holes.
    PrintHoles,
    /// Connects to a URL or a bare host.
    Connect { url: String },
    /// Sends text to a database.
    Query { text: String },
    /// Runs code that cannot be read here: it is computed, or too large or too deeply nested to follow.
    Evaluate { origin: Provenance },
    /// Wires a shell to a socket.
    SocketShell,
}

/// Where evaluated text came from, most alarming first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    /// The network.
    Download,
    /// Base64, hex, compression or the like.
    Decoded,
    /// Standard input.
    Stdin,
    /// Anywhere else.
    #[default]
    Other,
}
