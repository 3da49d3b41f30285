// A worker serves many files. Each gets our modules afresh, and with them its own sandbox, while libraries stay loaded.
import { vi } from "vitest";

vi.resetModules();
