//! The inputs of the SDK's built-in tools, for the TypeScript types.
//!
//! The analysis reads only the fields that it needs, so that a call is not refused for one that a later SDK changes.

use schemars::{JsonSchema, SchemaGenerator};

macro_rules! tools {
    ($($tool:ident => $input:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[doc = concat!("The input of ", stringify!($tool), ".")]
            #[derive(JsonSchema)]
            #[expect(dead_code, reason = "only the schema is used")]
            struct $input { $($(#[$attribute])* $field: $type),* }
        )*

        /// Each built-in tool's input, by the tool's name.
        #[derive(JsonSchema)]
        #[expect(dead_code, non_snake_case, reason = "only the schema is used, and these are the tools' names")]
        struct ToolInputs { $($tool: $input),* }

        pub fn describe_tools(generator: &mut SchemaGenerator) {
            generator.subschema_for::<ToolInputs>();
        }
    };
}

tools! {
    Agent => AgentInput { description: String, prompt: String, subagent_type: Option<String>, run_in_background: Option<bool> }
    Bash => BashInput { command: String, timeout: Option<u64>, description: Option<String>, run_in_background: Option<bool> }
    Edit => EditInput { file_path: String, old_string: String, new_string: String, replace_all: Option<bool> }
    EnterWorktree => EnterWorktreeInput { name: Option<String>, path: Option<String> }
    ExitWorktree => ExitWorktreeInput { action: String, discard_changes: Option<bool> }
    Glob => GlobInput { pattern: String, path: Option<String> }
    Grep => GrepInput {
        pattern: String,
        path: Option<String>,
        glob: Option<String>,
        r#type: Option<String>,
        #[schemars(extend("tsType" = "'content' | 'files_with_matches' | 'count'"))]
        output_mode: Option<String>,
        #[schemars(rename = "-i")]
        ignore_case: Option<bool>,
        #[schemars(rename = "-n")]
        line_numbers: Option<bool>,
        context: Option<u64>,
        multiline: Option<bool>,
        head_limit: Option<u64>,
    }
    Monitor => MonitorInput {
        description: String,
        timeout_ms: Option<u64>,
        command: Option<String>,
        #[schemars(extend("tsType" = "{ url: string }"))]
        ws: Option<()>,
    }
    MultiEdit => MultiEditInput {
        file_path: String,
        #[schemars(extend("tsType" = "Omit<EditInput, 'file_path'>[]"))]
        edits: Vec<()>,
    }
    NotebookEdit => NotebookEditInput { notebook_path: String, new_source: String, cell_id: Option<String>, cell_type: Option<String>, edit_mode: Option<String> }
    Read => ReadInput { file_path: String, offset: Option<u64>, limit: Option<u64> }
    Skill => SkillInput { skill: String, args: Option<String> }
    WebFetch => WebFetchInput { url: String, prompt: String }
    WebSearch => WebSearchInput { query: String }
    Write => WriteInput { file_path: String, content: String }
}
