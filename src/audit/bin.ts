#!/usr/bin/env node
import { run } from './command.js';

const { stdout, stderr } = process;

// A reader such as `head` may close the pipe early.
stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

process.exitCode = await run(process.argv.slice(2), { cwd: process.cwd(), stdout, stderr });
