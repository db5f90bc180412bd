// npm runs this after an install in a checkout, before packing, and in its own clone when installing from git.
import { build, hasTools, install } from "./set-up.mjs";

const { npm_config_global, npm_config_location, npm_config_install_links, _PACOTE_NO_PREPARE_ } = process.env;
const isGlobal = npm_config_global === "true" || npm_config_location === "global";

// npm would link the global folder to its temporary clone, delete the clone and report success.
if (isGlobal && _PACOTE_NO_PREPARE_ && npm_config_install_links !== "true") {
  console.error("A global install from git needs one more flag: npm install -g --install-links git+<url>");
  process.exit(1);
}

if (!hasTools()) install();
build();
