// A worker runs many files. Each file reloads our modules, and so gets its own sandbox, while libraries stay loaded.
import { vi } from "vitest";

vi.resetModules();
