// Tool calls, as the scripted model makes them.
export const call = (name, input) => ({ name, input });
export const bash = (command, more) => call('Bash', { command, ...more });
export const read = (file_path, more) => call('Read', { file_path, ...more });
export const write = (file_path, content = 'written\n') => call('Write', { file_path, content });
export const delegate = (prompt, subagent_type = 'general-purpose') =>
  call('Agent', { description: 'a task', prompt, subagent_type, run_in_background: false });
