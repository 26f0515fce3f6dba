//! What the languages' libraries do, as tables. Teaching the scanner a function is one entry here.

use super::Language;
use super::expression::Glue;
use super::role::{Constant::*, Depth::*, Function::*, Outcome::*, Purpose};
use super::value::Shape;

/// The name of both an HTTP client's constructor and what it returns.
pub const HTTP_CLIENT: &str = "<client>";
/// The name of an open tar or zip file.
pub const ARCHIVE: &str = "<archive>";

/// Matches a subject against rows of `Kind(role): patterns`, and returns from the function on the first that fits.
macro_rules! table {
    ($subject:expr; $($kind:ident($role:expr): $names:pat,)*) => {
        match $subject {
            $($names => return Some(Purpose::$kind($role)),)*
            _ => {}
        }
    };
}

/// Looks up a dotted name.
pub fn lookup(language: Language, name: &str) -> Option<Purpose> {
    let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
    match language {
        Language::Python => python(owner, member),
        Language::JavaScript => javascript(owner, member.trim_end_matches("Sync")),
        Language::Ruby => ruby(owner, member),
        Language::Perl => perl(owner, member),
        Language::Php => php(name),
    }
}

/// Looks up a method of a value. One that is not known is taken to show its receiver, as `upper()` does.
pub fn method(receiver: &Shape, name: &str) -> Purpose {
    known_method(receiver, name).unwrap_or(Purpose::Function(Derived))
}

fn known_method(receiver: &Shape, name: &str) -> Option<Purpose> {
    // Only Node's own modules have these names, however the program got hold of them.
    if let Some(stem) = name.strip_suffix("Sync")
        && let Some(Purpose::Outcome(effect)) = javascript("fs", stem).or_else(|| javascript("child_process", stem))
    {
        return Some(Purpose::Detached(effect));
    }
    if name.ends_with('?') || matches!(receiver, Shape::Regex) {
        return Some(Purpose::Function(Measure));
    }
    if matches!(receiver, Shape::Path(_)) {
        table! { name;
            Outcome(Read): "read" | "readlines" | "each_line" | "binread" | "text" | "json" | "bytes" | "arrayBuffer"
                | "stream" | "slurp" | "slurp_utf8" | "lines",
            Outcome(Write): "write" | "binwrite" | "writer" | "spew" | "spew_utf8" | "mkpath",
            Outcome(Open): "open",
            Outcome(Delete(Single)): "delete" | "remove",
            Outcome(Move): "rename" | "replace" | "move",
            Outcome(Copy(Tree)): "copy",
            Function(Path): "join",
            Function(Parent): "parent" | "dirname",
            Function(Basename): "name" | "basename",
            Function(Children("")): "glob" | "iterdir" | "children",
            Function(Children("**")): "rglob",
        }
    }
    if matches!(receiver, Shape::Environment | Shape::Record(_)) {
        table! { name;
            Function(Get): "get" | "fetch" | "pop" | "setdefault" | "delete",
        }
    }
    table! { name;
        Outcome(Read): "read_text" | "read_bytes",
        Outcome(Write): "write_text" | "write_bytes" | "touch" | "mkdir",
        Outcome(Delete(Single)): "unlink" | "rmdir",
        Outcome(Delete(Tree)): "rmtree" | "remove_tree",
        Detached(Query): "execute" | "executemany" | "executescript" | "execute_batch" | "exec_driver_sql" | "query"
            | "exec" | "run" | "prepare" | "do" | "sql" | "raw" | "unsafe" | "$executeRaw" | "$executeRawUnsafe"
            | "$queryRaw" | "$queryRawUnsafe",
        Detached(DropTables): "drop_all",
        Detached(Read): "upload_file",
        Detached(Write): "to_csv" | "to_excel" | "to_parquet" | "savefig",
        Detached(DeleteRows): "deleteMany" | "delete_many",
        Detached(Print): "debug" | "info" | "warn" | "warning" | "error" | "exception" | "critical",
        Detached(DialAddress): "connect" | "connect_ex",
        Function(Same): "strip" | "rstrip" | "lstrip" | "trim" | "chomp" | "toString" | "to_s" | "encode" | "decode"
            | "resolve" | "absolute" | "expanduser" | "expand_path" | "realpath" | "as_posix" | "copy" | "to_h"
            | "to_hash" | "to_a" | "toObject" | "dup" | "freeze" | "name" | "path" | "reverse" | "quiet",
        Function(Measure): "length" | "size" | "bytesize" | "count" | "startswith" | "endswith" | "startsWith"
            | "endsWith" | "includes" | "indexOf" | "find" | "index" | "has" | "hasOwnProperty" | "isdigit" | "some"
            | "every" | "test" | "hexdigest" | "class" | "exists" | "is_file" | "is_dir" | "host" | "hostname"
            | "port" | "protocol",
        Function(Each): "forEach" | "each" | "each_pair" | "each_line" | "filter" | "select" | "reject" | "sort"
            | "sort_by" | "on",
        Function(Map): "map" | "flatMap" | "flat_map" | "collect" | "then",
        Function(Keys): "keys" | "each_key",
        Function(Values): "values",
        Function(Pairs): "items" | "entries",
        Function(Skip): "slice" | "drop",
        Function(Format): "format",
        Function(Join): "join",
        Function(Split): "split",
        Function(Path): "joinpath",
        Function(Decode): "unpack" | "unpack1",
    }
    None
}

fn python(owner: &str, member: &str) -> Option<Purpose> {
    table! { (owner, member);
        Constant(Environment): ("os", "environ" | "environb"),
        Constant(Argv): ("sys", "argv"),
        Constant(Interpreter("python")): ("sys", "executable"),
        Constant(Stdin): ("sys", "stdin") | ("", "input" | "raw_input"),
        Constant(Alias(HTTP_CLIENT)): ("requests", "Session" | "session") | ("httpx", "Client" | "AsyncClient")
            | ("aiohttp", "ClientSession") | ("urllib3", "PoolManager"),
        Outcome(Open): ("" | "builtins" | "io" | "os" | "codecs" | "gzip" | "bz2" | "lzma" | "aiofiles", "open")
            | ("io", "FileIO"),
        Outcome(OpenArchive): ("tarfile", "open") | ("zipfile", "ZipFile"),
        Outcome(Pack { skip: 0 }): (ARCHIVE, "add" | "write"),
        Outcome(Pack { skip: 2 }): ("shutil", "make_archive"),
        Outcome(Read): ("pandas", "read_csv" | "read_json" | "read_table") | ("linecache", "getline" | "getlines")
            | ("fileinput", "input"),
        Outcome(Write): ("os", "mkdir" | "makedirs" | "truncate") | ("dotenv", "set_key" | "unset_key"),
        Outcome(Delete(Single)): ("os", "remove" | "unlink" | "rmdir" | "removedirs"),
        Outcome(Delete(Tree)): ("shutil", "rmtree"),
        Outcome(Copy(Single)): ("shutil", "copy" | "copy2" | "copyfile"),
        Outcome(Copy(Tree)): ("shutil", "copytree"),
        Outcome(Move): ("os", "rename" | "renames" | "replace") | ("shutil", "move"),
        Outcome(ChangeFolder): ("os" | "contextlib", "chdir"),
        Outcome(LoadDotenv): ("dotenv", "load_dotenv"),
        Outcome(ReadDotenv): ("dotenv", "dotenv_values" | "get_key"),
        Outcome(Shell): ("os", "system" | "popen") | ("subprocess" | "commands", "getoutput" | "getstatusoutput")
            | ("asyncio", "create_subprocess_shell") | ("pexpect", "run" | "spawn"),
        Outcome(Spawn { skip: 0 }): ("subprocess", "run" | "call" | "check_call" | "check_output" | "Popen")
            | ("asyncio", "create_subprocess_exec") | ("pty", "spawn"),
        Outcome(Spawn { skip: 1 }): ("os", "execl" | "execlp" | "execv" | "execvp"),
        Outcome(Spawn { skip: 2 }): ("os", "spawnl" | "spawnlp" | "spawnv" | "spawnvp"),
        Outcome(Print): ("" | "builtins" | "rich", "print") | ("pprint", "pprint" | "pp") | ("sys", "exit")
            | ("sys.stdout" | "sys.stderr" | "sys.stdout.buffer", "write" | "writelines")
            | ("logging", "debug" | "info" | "warning" | "error" | "critical"),
        Outcome(Dump): ("json" | "yaml", "dump") | ("os", "write"),
        Outcome(Request): ("requests" | "httpx" | HTTP_CLIENT, "get" | "post" | "put" | "patch" | "delete"
            | "head" | "request" | "stream") | ("urllib" | "urllib2" | "urllib.request", "urlopen")
            | ("http.client", "HTTPConnection" | "HTTPSConnection") | ("ftplib", "FTP") | ("smtplib", "SMTP"),
        Outcome(Download): ("urllib" | "urllib.request", "urlretrieve"),
        Outcome(Socket): ("socket", "socket"),
        Outcome(Dial): ("socket", "create_connection"),
        Outcome(Evaluate): ("" | "builtins", "exec" | "eval"),
        Function(Same): ("", "str" | "dict" | "compile") | ("os", "fspath") | ("textwrap", "dedent")
            | ("os.path", "expanduser" | "abspath" | "realpath" | "normpath") | ("shlex", "quote")
            | ("urllib.request" | "urllib2", "Request") | ("sqlalchemy", "text") | ("shutil", "which")
            | ("functools", "partial"),
        Function(Shows): ("", "repr" | "format" | "bytes") | ("json" | "yaml", "dumps" | "safe_dump")
            | ("pprint", "pformat") | ("base64", "b64encode"),
        Function(Measure): ("", "len" | "bool"),
        Function(Iterate): ("", "list" | "sorted" | "tuple" | "set" | "reversed" | "iter"),
        Function(MapOver): ("", "map"),
        Function(Enumerate): ("", "enumerate"),
        Function(Decode): ("base64", "b64decode" | "urlsafe_b64decode" | "b32decode" | "b16decode" | "b85decode"
            | "a85decode" | "decodebytes") | ("zlib" | "gzip" | "bz2" | "lzma", "decompress") | ("codecs", "decode")
            | ("bytes" | "bytearray", "fromhex") | ("binascii", "unhexlify" | "a2b_base64") | ("marshal", "loads"),
        Function(Import): ("", "__import__") | ("importlib", "import_module"),
        Function(Get): ("", "getattr"),
        Function(Getenv): ("os", "getenv"),
        Function(ShellWords): ("shlex", "split"),
        Function(Fixed(".")): ("os", "getcwd"),
        Function(Fixed(".env")): ("dotenv", "find_dotenv"),
        Function(Fixed("/tmp/")): ("tempfile", "gettempdir"),
        Function(FixedPath(".")): ("pathlib.Path" | "Path", "cwd"),
        Function(FixedPath("~")): ("pathlib.Path" | "Path", "home"),
        Function(Temp): ("tempfile", "mkdtemp" | "mktemp" | "TemporaryDirectory" | "NamedTemporaryFile"),
        Function(TempWithHandle): ("tempfile", "mkstemp"),
        Function(Path): ("pathlib" | "", "Path" | "PosixPath" | "PurePath"),
        Function(JoinPaths(Glue::Resolve)): ("os.path", "join"),
        Function(Parent): ("os.path", "dirname"),
        Function(Basename): ("os.path", "basename"),
        Function(Glob): ("glob", "glob" | "iglob"),
        Function(Children("")): ("os", "scandir"),
        Function(EntryNames): ("os", "listdir"),
        Function(Walk): ("os", "walk"),
    }
    None
}

/// `member` comes without its `Sync`.
fn javascript(owner: &str, member: &str) -> Option<Purpose> {
    table! { (owner, member);
        Constant(Environment): ("process" | "Bun" | "Deno" | "import.meta", "env"),
        Constant(Interpreter("node")): ("process", "execPath"),
        Constant(Argv): ("process" | "Bun", "argv"),
        Constant(Stdin): ("process" | "Bun" | "Deno", "stdin"),
        Constant(Alias("fs")): ("fs", "promises" | "default") | ("", "fs-extra" | "graceful-fs"),
        Constant(Alias("path")): ("path", "posix" | "default"),
        Constant(Alias("process")): ("globalThis" | "global", "process"),
        Constant(Alias("Bun")): ("", "bun"),
        Constant(Alias("fetch")): ("", "node-fetch") | ("globalThis" | "undici", "fetch"),
        Outcome(Read): ("fs" | "Deno", "readFile" | "readTextFile" | "createReadStream" | "readJson"),
        Outcome(Write): ("fs" | "Deno", "writeFile" | "writeTextFile" | "appendFile" | "createWriteStream" | "truncate"
            | "mkdir" | "outputFile" | "writeJson" | "ensureDir") | ("Bun", "write"),
        Outcome(Open): ("fs", "open"),
        Outcome(Delete(Single)): ("fs", "unlink"),
        Outcome(Delete(ByOption)): ("fs", "rm" | "rmdir") | ("Deno", "remove"),
        Outcome(Delete(Tree)): ("fs", "remove" | "emptyDir") | ("" | "rimraf", "rimraf") | ("rimraf", "sync"),
        Outcome(Copy(ByOption)): ("fs" | "Deno", "copyFile" | "cp"),
        Outcome(Copy(Tree)): ("fs", "copy"),
        Outcome(Move): ("fs" | "Deno", "rename" | "move"),
        Outcome(ChangeFolder): ("process" | "Deno", "chdir"),
        Outcome(LoadDotenv): ("dotenv", "config" | "configDotenv") | ("process", "loadEnvFile"),
        Outcome(Shell): ("child_process" | "shelljs", "exec") | ("Bun" | "zx" | "execa", "$")
            | ("execa", "execaCommand"),
        Outcome(Spawn { skip: 0 }): ("child_process" | "Bun", "spawn" | "execFile") | ("Deno", "Command" | "run")
            | ("execa", "execa"),
        Outcome(Print): ("console", "log" | "info" | "warn" | "error" | "debug" | "dir" | "table" | "trace")
            | ("process.stdout" | "process.stderr", "write"),
        Outcome(Dump): ("fs", "write"),
        Outcome(Request): ("", "fetch" | "axios" | "got" | "WebSocket") | ("http" | "https" | "axios" | "got" | "undici",
            "get" | "request" | "post" | "put" | "patch" | "delete" | "head"),
        Outcome(Socket): ("net", "Socket" | "createServer"),
        Outcome(Dial): ("net" | "tls" | "Bun" | "Deno", "connect" | "createConnection"),
        Outcome(Query): ("" | "Bun", "sql"),
        Outcome(Evaluate): ("" | "globalThis", "eval")
            | ("vm", "runInThisContext" | "runInNewContext" | "runInContext" | "Script"),
        Outcome(DefineFunction): ("", "Function"),
        Function(Same): ("", "String" | "URL" | "structuredClone") | ("path", "normalize") | ("fs", "realpath")
            | ("util", "promisify") | ("Array", "from"),
        Function(Shows): ("JSON", "stringify") | ("util", "inspect" | "format") | ("", "btoa")
            | ("Object", "assign" | "fromEntries"),
        Function(Keys): ("Object", "keys"),
        Function(Values): ("Object", "values"),
        Function(Pairs): ("Object", "entries"),
        Function(Decode): ("", "atob") | ("Buffer", "from") | ("zlib", "gunzip" | "inflate" | "brotliDecompress"),
        Function(Import): ("", "require" | "import"),
        Function(Fixed(".")): ("process" | "Deno", "cwd"),
        Function(Fixed("~")): ("os", "homedir"),
        Function(Fixed("/tmp/")): ("os", "tmpdir"),
        Function(Temp): ("fs", "mkdtemp") | ("Deno", "makeTempDir" | "makeTempFile"),
        Function(Path): ("Bun", "file"),
        Function(JoinPaths(Glue::Slash)): ("path", "join"),
        Function(JoinPaths(Glue::Resolve)): ("path", "resolve"),
        Function(Parent): ("path", "dirname"),
        Function(Basename): ("path", "basename"),
        Function(Glob): ("fs" | "glob", "glob") | ("glob" | "fast-glob", "sync"),
        Function(EntryNames): ("fs", "readdir"),
    }
    None
}

fn ruby(owner: &str, member: &str) -> Option<Purpose> {
    table! { (owner, member);
        Constant(Environment): ("", "ENV"),
        Constant(Argv): ("", "ARGV"),
        Constant(Stdin): ("", "STDIN" | "stdin" | "ARGF" | "gets"),
        Constant(Alias("stdout")): ("", "STDOUT" | "STDERR" | "stdout" | "stderr"),
        Outcome(Read): ("File" | "IO", "read" | "binread" | "readlines" | "foreach") | ("YAML" | "JSON", "load_file"),
        Outcome(Write): ("File" | "IO", "write" | "binwrite" | "truncate")
            | ("Dir" | "FileUtils", "mkdir" | "mkdir_p" | "mkpath" | "touch"),
        Outcome(Open): ("File" | "Kernel" | "URI" | "", "open") | ("File", "new"),
        Outcome(Delete(Single)): ("File" | "Dir", "delete" | "unlink" | "rmdir")
            | ("FileUtils", "rm" | "rm_f" | "remove" | "remove_file" | "rmdir"),
        Outcome(Delete(Tree)): ("FileUtils", "rm_r" | "rm_rf" | "rmtree" | "remove_dir" | "remove_entry"
            | "remove_entry_secure"),
        Outcome(Copy(Single)): ("FileUtils", "cp" | "copy" | "copy_file" | "install"),
        Outcome(Copy(Tree)): ("FileUtils", "cp_r" | "copy_entry"),
        Outcome(Move): ("File", "rename") | ("FileUtils", "mv" | "move"),
        Outcome(ChangeFolder): ("Dir" | "FileUtils", "chdir" | "cd"),
        Outcome(LoadDotenv): ("Dotenv", "load" | "overload"),
        Outcome(ReadDotenv): ("Dotenv", "parse"),
        Outcome(System { operands: usize::MAX }): ("" | "Kernel" | "Process" | "PTY", "system" | "exec" | "spawn")
            | ("Open3", "capture2" | "capture2e" | "capture3" | "popen2" | "popen2e" | "popen3"),
        Outcome(System { operands: 1 }): ("IO", "popen"),
        Outcome(Print): ("" | "Kernel" | "stdout", "puts" | "print" | "printf" | "p" | "pp" | "warn" | "abort")
            | ("stdout", "write"),
        Outcome(Request): ("Net.HTTP", "get" | "get_response" | "post" | "post_form" | "start" | "new"),
        Outcome(Socket): ("TCPServer" | "Socket", "new"),
        Outcome(Dial): ("TCPSocket", "new" | "open") | ("Socket", "tcp"),
        Outcome(Evaluate): ("" | "Kernel", "eval"),
        Function(Same): ("", "URI") | ("URI", "parse") | ("File", "realpath"),
        Function(Shows): ("JSON" | "YAML", "generate" | "pretty_generate" | "dump"),
        Function(Decode): ("Base64", "decode64" | "strict_decode64" | "urlsafe_decode64") | ("Zlib", "inflate"),
        Function(Import): ("", "require"),
        Function(Printf): ("", "sprintf" | "format"),
        Function(Fixed(".")): ("Dir", "pwd" | "getwd"),
        Function(Fixed("~")): ("Dir", "home"),
        Function(Fixed("/tmp/")): ("Dir", "tmpdir"),
        Function(Temp): ("Dir", "mktmpdir") | ("Tempfile", "new" | "create"),
        Function(Path): ("", "Pathname") | ("Pathname", "new"),
        Function(JoinPaths(Glue::Slash)): ("File", "join"),
        Function(ExpandPath): ("File", "expand_path" | "absolute_path"),
        Function(Parent): ("File", "dirname"),
        Function(Basename): ("File", "basename"),
        Function(Glob): ("Dir", "glob"),
        Function(EntryNames): ("Dir", "children" | "entries"),
    }
    None
}

/// Perl modules export their functions, so the owner seldom matters.
fn perl(owner: &str, member: &str) -> Option<Purpose> {
    table! { (owner, member);
        Constant(Environment): ("", "ENV"),
        Constant(Argv): ("", "ARGV"),
        Constant(Stdin): ("", "STDIN"),
        Constant(Alias(HTTP_CLIENT)): ("HTTP.Tiny" | "LWP.UserAgent", "new"),
        Outcome(Open): ("", "open"),
        Outcome(Read): (_, "read_file" | "read_text"),
        Outcome(Write): (_, "write_file" | "write_text" | "mkdir" | "make_path" | "mkpath" | "truncate"),
        Outcome(Delete(Single)): ("", "unlink" | "rmdir"),
        Outcome(Delete(Tree)): (_, "rmtree" | "remove_tree"),
        Outcome(Copy(Single)): ("" | "File.Copy", "copy" | "cp"),
        Outcome(Move): ("" | "File.Copy", "rename" | "move" | "mv"),
        Outcome(ChangeFolder): ("", "chdir"),
        Outcome(System { operands: usize::MAX }): ("", "system" | "exec" | "readpipe"),
        Outcome(Print): ("", "print" | "printf" | "say" | "warn" | "die"),
        Outcome(Request): ("" | "LWP.Simple" | HTTP_CLIENT, "get" | "getprint" | "post"),
        Outcome(Download): ("" | "LWP.Simple" | HTTP_CLIENT, "getstore" | "mirror"),
        Outcome(Socket): ("", "socket"),
        Outcome(Dial): ("IO.Socket.INET", "new") | ("IO.Socket", "INET") | ("", "inet_aton"),
        Outcome(Evaluate): ("", "eval"),
        Function(Same): ("", "sort" | "reverse" | "grep" | "map" | "STDOUT" | "STDERR"),
        Function(Shows): ("", "values" | "lc" | "uc" | "substr") | (_, "Dumper" | "encode_json" | "encode_base64"),
        Function(Keys): ("", "keys"),
        Function(Pairs): ("", "each"),
        Function(Decode): (_, "decode_base64") | ("", "pack"),
        Function(NextArgument): ("", "shift"),
        Function(Printf): ("", "sprintf"),
        Function(Join): ("", "join"),
        Function(Fixed(".")): ("" | "Cwd", "cwd" | "getcwd"),
        Function(Temp): (_, "tempdir"),
        Function(Path): ("", "path"),
        Function(JoinPaths(Glue::Slash)): (_, "catfile" | "catdir"),
        Function(Glob): ("", "glob"),
    }
    None
}

fn php(name: &str) -> Option<Purpose> {
    table! { name;
        Constant(Environment): "_ENV" | "_SERVER",
        Constant(Argv): "argv",
        Constant(Stdin): "STDIN",
        Constant(Alias("stdout")): "STDOUT" | "STDERR",
        Outcome(Read): "file_get_contents" | "file" | "readfile" | "parse_ini_file" | "show_source" | "highlight_file"
            | "include" | "include_once" | "require" | "require_once",
        Outcome(Write): "file_put_contents" | "mkdir" | "touch",
        Outcome(Open): "fopen",
        Outcome(Delete(Single)): "unlink" | "rmdir",
        Outcome(Copy(Single)): "copy",
        Outcome(Move): "rename",
        Outcome(ChangeFolder): "chdir",
        Outcome(System { operands: 1 }): "system" | "exec" | "shell_exec" | "passthru" | "popen" | "proc_open",
        Outcome(Print): "echo" | "print" | "printf" | "print_r" | "var_dump" | "var_export" | "die" | "exit",
        Outcome(Dump): "fwrite" | "fputs" | "fprintf",
        Outcome(Request): "curl_init",
        Outcome(Socket): "socket_create",
        Outcome(Dial): "fsockopen" | "stream_socket_client",
        Outcome(Query): "mysqli_query" | "pg_query",
        Outcome(Evaluate): "eval",
        Function(Same): "realpath" | "trim" | "escapeshellarg",
        Function(Shows): "json_encode" | "base64_encode" | "serialize" | "substr" | "array_values",
        Function(Keys): "array_keys",
        Function(Decode): "base64_decode" | "gzinflate" | "gzuncompress" | "gzdecode" | "hex2bin" | "str_rot13",
        Function(Getenv): "getenv",
        Function(Printf): "sprintf",
        Function(Join): "implode",
        Function(Fixed(".")): "getcwd",
        Function(Fixed("/tmp/")): "sys_get_temp_dir",
        Function(Temp): "tempnam",
        Function(Parent): "dirname",
        Function(Basename): "basename",
        Function(Glob): "glob",
        Function(EntryNames): "scandir",
    }
    None
}
