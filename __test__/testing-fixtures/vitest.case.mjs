import { createGuard, protectSecrets } from 'hookwall';
import { matchers, preToolUse, runHooks } from 'hookwall/testing';
import { expect, test } from 'vitest';
import suite from './suite.cjs';

suite({ test, expect }, { createGuard, protectSecrets }, { matchers, preToolUse, runHooks });
