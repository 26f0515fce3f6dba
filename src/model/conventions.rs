//! What the harnesses call things, and where they keep them. The engine is given this, and knows none of it.

#[derive(Debug)]
pub struct Conventions {
    /// The standard names of tools, by which one policy serves every harness.
    pub tools: &'static [&'static str],
    /// Other spellings that a policy may use, each with the standard name.
    pub synonyms: &'static [(&'static str, &'static str)],
    /// The input fields in which file tools take their path.
    pub path_fields: &'static [&'static str],
    /// Variables that hold the project's root.
    pub root_variables: &'static [&'static str],
    pub homes: &'static [HarnessHome],
    /// The folders of skills, agents and commands, wherever they are.
    pub instruction_folders: &'static [&'static str],
    /// The keys of those files' front matter that run code or lift the host's checks.
    pub powerful_keys: &'static str,
}

/// The files of one harness.
#[derive(Debug)]
pub struct HarnessHome {
    /// The name of its folder, in a home and in a project.
    pub folder: &'static str,
    /// The variable that moves the one in a home.
    pub variable: &'static str,
    /// What sets its hooks and permissions. Each starts with `~/` for a home folder, `/` for the system's own, or
    /// neither for any folder. A `*` ends a prefix.
    pub settings: &'static str,
    /// Whether the harness has its agent use this path in its home: for reading, or if the flag is set for writing.
    pub is_for_agent: fn(&str, bool) -> bool,
}

impl Conventions {
    pub const NONE: Self = Self {
        tools: &[],
        synonyms: &[],
        path_fields: &[],
        root_variables: &[],
        homes: &[],
        instruction_folders: &[],
        powerful_keys: "",
    };

    pub fn standard_name<'n>(&self, tool: &'n str) -> &'n str {
        self.synonyms.iter().find(|(other, _)| *other == tool).map_or(tool, |(_, standard)| standard)
    }
}
