#include "policy/sensitive.h"

#include "base/str.h"

#include <ctype.h>
#include <string.h>

/* clang-format off */
#define SECRET(path) {path, SENSITIVE_SECRET, SENSITIVE_WITHHELD}
#define SETTINGS(path) {path, SENSITIVE_SECRET, SENSITIVE_FILTERED}
#define OWN_SECRET(path) {path, SENSITIVE_SECRET, SENSITIVE_OPEN}
#define CODE(path) {path, SENSITIVE_CODE, SENSITIVE_WITHHELD}
#define OWN_CODE(path) {path, SENSITIVE_CODE, SENSITIVE_OPEN}

const struct sensitive_path sensitive_paths[] = {
    /* Registries. Their settings also name programs to run. */
    SETTINGS("$project/.npmrc"), SETTINGS("$project/.yarnrc*"), SETTINGS("$project/bunfig.toml"),
    SETTINGS("$home/.npmrc"), SETTINGS("$home/.yarnrc*"), SETTINGS("$home/.bunfig.toml"),
    SETTINGS("$home/.config/pnpm"), SECRET("$home/.pypirc"), SECRET("$home/.config/pip"),
    SECRET("$home/.cargo/credentials*"), SECRET("$home/.gem/credentials"), SECRET("$home/.m2/settings*"),
    SECRET("$home/.gradle/gradle.properties"), SECRET("$home/.composer/auth.json"), SECRET("$home/.config/composer"),
    SECRET("$home/.nuget/NuGet"),
    /* Keys, git and forges. */
    OWN_SECRET("$git/config*"), SETTINGS("$home/.gitconfig"), SECRET("$home/.git-credentials"),
    OWN_SECRET("$home/.config/git"), SECRET("$home/.config/gh"), SECRET("$home/.config/hub"),
    SECRET("$home/.config/glab-cli"), SECRET("$home/.config/github-copilot"), SECRET("$home/.netrc"),
    SECRET("$home/.ssh"), SECRET("$home/.gnupg"), SECRET("$home/.password-store"), SECRET("$home/.pki"),
    SECRET("$home/.local/share/keyrings"), SECRET("$home/.local/share/kwalletd"), SECRET("$home/.config/op"),
    SECRET("$home/.config/sops"), SECRET("$home/.Xauthority"),
    /* Clouds, databases and services. */
    OWN_SECRET("$project/.env*"), OWN_SECRET("$project/.dev.vars*"), SECRET("$project/.netrc"),
    SECRET("$project/.git-credentials"), OWN_SECRET("$project/terraform.tfstate*"), SECRET("$home/.env*"),
    SECRET("$home/.aws"), SECRET("$home/.azure"), SECRET("$home/.config/gcloud"), SECRET("$home/.kube"),
    SECRET("$home/.docker"), SECRET("$home/.config/containers"), SECRET("$home/.oci"), SECRET("$home/.terraform*"),
    SECRET("$home/.vault-token"), SECRET("$home/.pulumi/credentials.json"), SECRET("$home/.config/doctl"),
    SECRET("$home/.config/rclone"), SECRET("$home/.config/.wrangler"), SECRET("$home/.config/netlify"),
    SECRET("$home/.local/share/com.vercel.cli"), SECRET("$home/.s3cfg"),
    SECRET("$home/.config/configstore/firebase-tools.json"), SECRET("$home/.pgpass"), SECRET("$home/.my.cnf"),
    SECRET("$home/.cache/huggingface/token"), SECRET("$home/.claude*"), SECRET("$home/.codex"),
    SECRET("$home/.gemini"), SECRET("$home/.cache/huggingface/stored_tokens"), SECRET("$home/.boto"),
    SECRET("$home/.gsutil"), SECRET("$home/.aliyun"), SECRET("$home/.config/hcloud"), SECRET("$home/.config/scw"),
    SECRET("$home/.config/helm"), SECRET("$home/.minikube"), SECRET("$home/.fly/config.yml"),
    SECRET("$home/.railway/config.json"), SECRET("$home/.netlify/config.json"), SECRET("$home/.wrangler/config"),
    SECRET("$home/.supabase/access-token"), SECRET("$home/.config/stripe"), SECRET("$home/.sentryclirc"),
    SECRET("$home/.expo/state.json"), SECRET("$home/.config/turborepo/config.json"), SECRET("$home/.databrickscfg"),
    SECRET("$home/.doppler"), SECRET("$home/.cloudflared"), SECRET("$home/.config/ngrok"), SECRET("$home/.vsce"),
    SECRET("$home/.cache/git/credential"), SECRET("$home/.git-credential-cache"), SECRET("$home/.gcm"),
    SECRET("$home/.local/share/opencode/auth.json"), SECRET("$home/.copilot"), SECRET("$home/.config/Cursor"),
    SECRET("$home/.local/share/mkcert/rootCA-key.pem"), SECRET("$home/.local/state/stockade"),
    SECRET("$home/.npmrcs"), SECRET("$home/.cursor/mcp.json"), SECRET("$home/.bundle/config"), SECRET("$home/.pip"),
    SECRET("$home/.config/pypoetry/auth.toml"), SECRET("$home/.local/share/chezmoi"), SECRET("$home/.config/chezmoi"),
    SECRET("$home/runners"), SECRET("$home/actions-runner/cached"), SECRET("$home/.gitlab-runner"),
    /* Histories, browsers and wallets. */
    SECRET("$home/.bash_history"), SECRET("$home/.zsh_history"), SECRET("$home/.node_repl_history"),
    SECRET("$home/.python_history"), SECRET("$home/.psql_history"), SECRET("$home/.local/share/fish"),
    SECRET("$home/.mozilla"), SECRET("$home/.thunderbird"), SECRET("$home/.config/google-chrome*"),
    SECRET("$home/.config/chromium"), SECRET("$home/.config/BraveSoftware"), SECRET("$home/.config/microsoft-edge*"),
    SECRET("$home/.config/Code*"), SECRET("$home/.ethereum"), SECRET("$home/.bitcoin"), SECRET("$home/.electrum"),
    SECRET("$home/.config/solana"), SECRET("$home/.mysql_history"), SECRET("$home/.sqlite_history"),
    SECRET("$home/snap/firefox"), SECRET("$home/snap/chromium"), SECRET("$home/snap/thunderbird"),
    SECRET("$home/.var/app"), SECRET("$home/.config/mozilla"), SECRET("$home/.config/vivaldi"),
    SECRET("$home/.config/opera"),
    SECRET("$home/.histfile"), SECRET("$home/.config/zsh/.zsh_history"), SECRET("$home/.local/share/atuin"),
    /* Mail, chat and password managers. */
    SECRET("$home/.msmtprc"), SECRET("$home/.config/msmtp"), SECRET("$home/.mbsyncrc"), SECRET("$home/.fetchmailrc"),
    SECRET("$home/.authinfo*"), SECRET("$home/.config/Slack"), SECRET("$home/snap/slack"),
    SECRET("$home/.config/discord"), SECRET("$home/.config/Signal"), SECRET("$home/.local/share/TelegramDesktop"),
    SECRET("$home/.config/1Password"), SECRET("$home/.config/Bitwarden*"),

    /* What git runs, or learns from where to look for it. */
    OWN_CODE("$git/hooks"), OWN_CODE("$git/config*"), CODE("$git/commondir"), OWN_CODE("$git/modules"),
    OWN_CODE("$git/worktrees"), OWN_CODE("$project/.git"), OWN_CODE("$project/.gitmodules"),
    OWN_CODE("$project/.husky"), OWN_CODE("$project/.githooks"), OWN_CODE("$project/lefthook*"),
    OWN_CODE("$project/.lefthook*"), OWN_CODE("$project/.pre-commit-config.yaml"),
    /* What CI runs. */
    OWN_CODE("$project/.github"), CODE("$project/.gitlab-ci.yml"), CODE("$project/.circleci"),
    CODE("$project/.buildkite"), CODE("$project/.gitea"), CODE("$project/.forgejo"), CODE("$project/.travis.yml"),
    CODE("$project/Jenkinsfile"), CODE("$project/azure-pipelines.yml"), CODE("$project/bitbucket-pipelines.yml"),
    CODE("$project/.gitlab/ci"), CODE("$project/.woodpecker*"), CODE("$project/.drone.yml"),
    /* What a package manager runs. */
    OWN_CODE("$project/package.json"), OWN_CODE("$project/package-lock.json"),
    OWN_CODE("$project/npm-shrinkwrap.json"), OWN_CODE("$project/pnpm-lock.yaml"),
    CODE("$project/pnpm-workspace.yaml"), CODE("$project/.pnpmfile*"), OWN_CODE("$project/yarn.lock"),
    OWN_CODE("$project/.yarn"), OWN_CODE("$project/.pnp*"), OWN_CODE("$project/bun.lock*"),
    OWN_CODE("$project/binding.gyp"), OWN_CODE("$project/node_modules"), OWN_CODE("$modules/.bin"),
    OWN_CODE("$modules/.package-lock.json"), CODE("$project/.npm-extension*"), CODE("$project/.stockade-*"),
    /* What an editor or a shell runs when the project is opened. */
    OWN_CODE("$project/.vscode"), OWN_CODE("$project/.idea"), CODE("$project/.devcontainer*"),
    OWN_CODE("$project/.cursor*"), OWN_CODE("$project/.claude"), CODE("$project/.mcp.json"),
    CODE("$project/mise.toml"), CODE("$project/.mise*"),
    /* What a login runs, or finds in its PATH. */
    CODE("$home/.bash*"), CODE("$home/.profile"), CODE("$home/.zsh*"), CODE("$home/.zprofile"), CODE("$home/.zlog*"),
    CODE("$home/.oh-my-zsh"), CODE("$home/.cshrc"), CODE("$home/.tcshrc"), CODE("$home/.kshrc"),
    CODE("$home/.config/fish"), CODE("$home/.xprofile"), CODE("$home/.xinitrc"), CODE("$home/.xsession*"),
    CODE("$home/.pam_environment"), CODE("$home/.config/environment.d"), CODE("$home/.config/autostart"),
    CODE("$home/.config/systemd"), CODE("$home/.local/share/systemd"), CODE("$home/.local/share/applications"),
    CODE("$home/.config/direnv"), CODE("$home/.vim*"), CODE("$home/.config/nvim"), CODE("$home/.emacs*"),
    CODE("$home/.vscode*"), CODE("$home/.tmux.conf"), CODE("$home/bin"), CODE("$home/.local/bin"),
    CODE("$home/.local/lib"), CODE("$home/.cargo/bin"), CODE("$home/.cargo/env"), CODE("$home/.cargo/config*"),
    CODE("$home/.zprezto"), CODE("$home/.zinit"), CODE("$home/.local/share/zinit"), CODE("$home/.config/zsh"),
    CODE("$home/.config/bash"), CODE("$home/.config/nushell"), CODE("$home/.config/powershell"), CODE("$home/.login"),
    CODE("$home/.logout"), CODE("$home/.mkshrc"), CODE("$home/.inputrc"), CODE("$home/.local/share/bash-completion"),
    CODE("$home/.config/starship.toml"), CODE("$home/.local/share/direnv"), CODE("$home/.direnvrc"),
    CODE("$home/.config/husky"), CODE("$home/.huskyrc"), CODE("$home/.config/tmux"), CODE("$home/.tmux"),
    CODE("$home/.screenrc"), CODE("$home/.gdbinit"), CODE("$home/.local/share/nvim"), CODE("$home/.config/emacs"),
    CODE("$home/.cursor*"), CODE("$home/.config/zed"), CODE("$home/.config/opencode"), CODE("$home/.ipython"),
    CODE("$home/.config/JetBrains"), CODE("$home/.local/share/JetBrains"), CODE("$home/.gradle/init*"),
    CODE("$home/.config/i3"), CODE("$home/.config/sway"), CODE("$home/.config/hypr"), CODE("$home/.config/kitty"),
    CODE("$home/.config/alacritty"), CODE("$home/.config/wezterm"), CODE("$home/.config/ghostty"),
    CODE("$home/.config/plasma-workspace"), CODE("$home/.config/autostart-scripts"), CODE("$home/.config/dconf"),
    CODE("$home/.config/mimeapps.list"), CODE("$home/.local/share/gnome-shell"), CODE("$home/.local/share/dbus-1"),
    CODE("$home/.local/share/flatpak"), CODE("$home/.forward"), CODE("$home/.rhosts"), CODE("$home/.shosts"),
    CODE("$home/.k5login"), CODE("$home/.curlrc"), CODE("$home/.wgetrc"), CODE("$home/.config/mise"),
    CODE("$home/.tool-versions"), CODE("$home/.config/stockade"), CODE("$home/.local/share/stockade"),
    CODE("$home/.cache/stockade"), CODE("$home/actions-runner"),
    CODE("$home/.dotfiles"), CODE("$home/.cfg"), CODE("$home/.local/share/yadm"), CODE("$home/.git"),
    /* Toolchains, and the stores that other projects are installed from. */
    CODE("$home/.nvm"), CODE("$home/.volta"), CODE("$home/.asdf"), CODE("$home/.pyenv"), CODE("$home/.bun"),
    CODE("$home/.local/share/mise"), CODE("$home/.local/share/fnm"), CODE("$home/.local/share/pnpm"),
    OWN_CODE("$home/.pnpm-store"), CODE("$home/.yarn"), OWN_CODE("$home/.cache/yarn"), OWN_CODE("$home/.cache/node"),
    OWN_CODE("$home/.local/share/yarn"), CODE("$home/.rustup"), CODE("$home/.rbenv"), CODE("$home/.sdkman"),
    CODE("$home/.linuxbrew"), CODE("$home/go/bin"), OWN_CODE("$home/.npm/_cacache"), OWN_CODE("$home/.npm/_npx"),
    CODE("$home/.npm-global"), CODE("$home/.node_modules"), CODE("$home/.node_libraries"), CODE("$home/node_modules"),
    /* The headers that every script is shown: the `mirror` lines of catalog/toolchain.txt. */
    OWN_CODE("$home/.cache/node-gyp"), OWN_CODE("$home/.node-gyp"), OWN_CODE("$home/.electron-gyp"),
    OWN_CODE("$home/.cmake-js"),
    {0},
};

const struct sensitive_path sensitive_parts[] = {
    CODE("$project/.github/workflows"), CODE("$project/.github/actions"),
    /* What steers the fetch, which is not confined. */
    CODE("$project/.npmrc"), CODE("$project/.yarnrc*"), CODE("$project/bunfig.toml"), CODE("$project/.env.yarn"),
    CODE("$project/.yarn/releases"), CODE("$project/.yarn/plugins"), CODE("$project/.corepack.env"),
    CODE("$project/.tool-versions"), CODE("$home/.cache/node/corepack"),
    /* What an editor, a coding agent or a shell runs by itself. */
    CODE("$project/.vscode/tasks.json"), CODE("$project/.vscode/mcp.json"), CODE("$project/.claude/settings*"),
    CODE("$project/.claude/hooks"), CODE("$project/.cursor/mcp.json"), CODE("$project/.cursor/hooks*"),
    CODE("$project/.gemini/settings.json"), CODE("$project/.envrc"), CODE("$home/.config/git"),
    SECRET("$home/.config/git/credentials"),
    {0},
};

const char *const sensitive_caches[] = {
    "$home/.local/share/pnpm/store", "$home/.bun/install/cache", "$home/.yarn/berry", "$home/.volta/log",
    NULL,
};

const struct sensitive_variable sensitive_variables[] = {
    {"XDG_CONFIG_HOME", .usual = "$home/.config/"}, {"XDG_DATA_HOME", .usual = "$home/.local/share/"},
    {"XDG_CACHE_HOME", .usual = "$home/.cache/"}, {"CARGO_HOME", .usual = "$home/.cargo/"},
    {"ZDOTDIR", .usual = "$home/"}, {"npm_config_cache", .usual = "$home/.npm/"},
    {"NPM_CONFIG_CACHE", .usual = "$home/.npm/"}, {"PNPM_HOME", .usual = "$home/.local/share/pnpm/"},
    {"BUN_INSTALL", .usual = "$home/.bun/"},

    {"NPM_CONFIG_USERCONFIG", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"npm_config_userconfig", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"GIT_CONFIG_GLOBAL", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"GH_CONFIG_DIR", .kind = SENSITIVE_SECRET}, {"GNUPGHOME", .kind = SENSITIVE_SECRET},
    {"KUBECONFIG", .kind = SENSITIVE_SECRET}, {"DOCKER_CONFIG", .kind = SENSITIVE_SECRET}, {"AWS_CONFIG_FILE", .kind = SENSITIVE_SECRET},
    {"AWS_SHARED_CREDENTIALS_FILE", .kind = SENSITIVE_SECRET}, {"AWS_WEB_IDENTITY_TOKEN_FILE", .kind = SENSITIVE_SECRET},
    {"GOOGLE_APPLICATION_CREDENTIALS", .kind = SENSITIVE_SECRET}, {"CLOUDSDK_CONFIG", .kind = SENSITIVE_SECRET},
    {"AZURE_CONFIG_DIR", .kind = SENSITIVE_SECRET}, {"HISTFILE", .kind = SENSITIVE_SECRET},

    /* What is written to these reaches a CI job's later steps. */
    {"GITHUB_ENV", .kind = SENSITIVE_CODE}, {"GITHUB_PATH", .kind = SENSITIVE_CODE}, {"BASH_ENV", .kind = SENSITIVE_CODE},
    {"RUSTUP_HOME", .kind = SENSITIVE_CODE}, {"PYENV_ROOT", .kind = SENSITIVE_CODE},
    {"NVM_DIR", .kind = SENSITIVE_CODE}, {"PNPM_HOME", .kind = SENSITIVE_CODE}, {"VOLTA_HOME", .kind = SENSITIVE_CODE},
    {0},
};
/* clang-format on */

static bool overlaps(const char *path, const char *row)
{
    if (!str_ends(row, "*"))
        return anchor_covers(row, path) || anchor_covers(path, row);
    return strncmp(path, row, strlen(row) - 1) == 0 || anchor_covers(path, row);
}

const struct sensitive_path *sensitive_find(const char *path, enum sensitivity kind)
{
    for (const struct sensitive_path *row = sensitive_paths; row->path; row++)
        if (row->kind == kind && overlaps(path, row->path))
            return row;
    return NULL;
}

bool sensitive_is_granted_by(const char *path, bool write)
{
    return !anchor_whole_scope(path) &&
           (sensitive_find(path, SENSITIVE_SECRET) || (write && sensitive_find(path, SENSITIVE_CODE)));
}

const struct sensitive_path *sensitive_project_secret(const char *name)
{
    /* Most names are told from all the rows at once. */
    if (name[0] != '.' && !strstr(name, ".toml") && !strstr(name, ".tfstate"))
        return NULL;
    auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), name);
    return sensitive_find(anchored, SENSITIVE_SECRET);
}

static bool is_credential_word(const char *word)
{
    static const char *const whole[] = {"KEY", "KEYS", "AUTH", "PASS", "PAT", "OTP", "JWT", "DSN", "PROXY"};
    static const char *const endings[] = {"TOKEN",      "TOKENS",      "SECRET", "SECRETS",    "PASSWORD",
                                          "PASSWD",     "PASSPHRASE",  "APIKEY", "PRIVATEKEY", "ACCESSKEY",
                                          "CREDENTIAL", "CREDENTIALS", "COOKIE", "SESSION"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (str_ends(word, endings[i]))
            return true;
    return str_among(word, whole, COUNT_OF(whole));
}

bool sensitive_env(const char *name)
{
    auto_free char *upper = str_copy(name);
    for (char *at = upper; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_');
    auto_strv struct strv words = {0};
    strv_split(&words, upper, '_');
    strv_foreach (word, &words)
        if (is_credential_word(word))
            return true;
    return str_starts(upper, "AWS_") || str_equal(upper, "DATABASE_URL");
}

bool sensitive_env_loads_code(const char *name)
{
    static const char *const names[] = {"PATH",     "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "PYTHONHOME",
                                        "BASH_ENV", "ENV",          "PERL5OPT",  "PERL5LIB",   "RUBYOPT"};
    return str_starts(name, "LD_") || str_starts(name, "DYLD_") || str_among(name, names, COUNT_OF(names));
}
