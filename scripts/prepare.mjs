// npm runs this on an install from git, which has the sources and no addon.
import { execSync, spawnSync } from 'node:child_process';

// npm 10 runs `prepare` for `npm pack` even under --ignore-scripts.
if (process.env.npm_config_ignore_scripts !== 'true') {
  if (spawnSync('cargo', ['--version']).status !== 0) {
    console.error('hookwall: building from source needs Rust (https://rustup.rs), and cargo is not on the PATH.');
    process.exit(1);
  }
  execSync('npm run build', { stdio: 'inherit' });
}
