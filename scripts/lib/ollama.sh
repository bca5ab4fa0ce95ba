# shellcheck shell=bash
# Installs and starts Ollama, and imports models into it. Source tools.sh first.

data=${XDG_DATA_HOME:-$HOME/.local/share}/triplecheck
downloads=${XDG_CACHE_HOME:-$HOME/.cache}/triplecheck/weights
PATH=$PATH:$data/ollama/bin

install_ollama() {
    has ollama && return
    local conda package='ollama=*=cpu*' processor=amd64
    say "Installing Ollama"
    mkdir -p "$data"
    ! has nvidia-smi || package=ollama
    for conda in micromamba mamba conda; do
        if has "$conda"; then
            rm -rf "$data/ollama"
            "$conda" create --yes --quiet --prefix "$data/ollama" --override-channels --channel conda-forge "$package" >&2
            return
        fi
    done
    if has brew; then
        brew install ollama >&2
    elif [[ $OSTYPE == linux* ]]; then
        need_program zstd
        [[ $(uname -m) == x86_64 ]] || processor=arm64
        mkdir -p "$data/ollama.part"
        curl -fL --progress-bar "https://ollama.com/download/ollama-linux-$processor.tar.zst" |
            zstd -d | tar -x -C "$data/ollama.part"
        rm -rf "$data/ollama"
        mv "$data/ollama.part" "$data/ollama"
    else
        fail "install Ollama from https://ollama.com/download, and run this again"
    fi
}

# Rewrites OLLAMA_HOST as a full URL, reading it as Ollama does.
settle_ollama_host() {
    local host=${OLLAMA_HOST:-127.0.0.1}
    host=${host%/}
    [[ $host != :: ]] || host='[::]'
    [[ $host != :* ]] || host=127.0.0.1$host
    [[ $host == *://* || $host =~ :[0-9]+$ ]] || host=$host:11434
    [[ $host == *://* ]] || host=http://$host
    export OLLAMA_HOST
    OLLAMA_HOST=$(sed -E 's#//(0\.0\.0\.0|\[::\])(:|$)#//127.0.0.1\2#' <<<"$host")
}

ollama_answers() { curl -fs --noproxy 127.0.0.1,localhost --max-time 5 -o /dev/null "$OLLAMA_HOST/api/version"; }

# Starts a server at OLLAMA_HOST, with its log and process id in the given folder.
start_ollama() {
    local folder=$1 pid
    [[ $OLLAMA_HOST =~ ^http://(127\.[0-9.]+|localhost|\[::1\]):[0-9]+$ ]] ||
        fail "no Ollama answers at $OLLAMA_HOST; start it there, or unset OLLAMA_HOST"
    say "Starting Ollama at $OLLAMA_HOST"
    mkdir -p "$folder"
    # Job control gives it a process group of its own, out of the reach of Ctrl-C.
    set -m
    OLLAMA_NO_CLOUD=1 nohup ollama serve </dev/null &>"$folder/ollama.log" &
    pid=$!
    set +m
    disown "$pid"
    echo "$pid" >"$folder/ollama.pid"
    for _ in {1..120}; do
        ollama_answers && return
        kill -0 "$pid" 2>/dev/null || break
        sleep 0.5
    done
    tail -n 5 "$folder/ollama.log" >&2
    fail "Ollama did not start; its log is $folder/ollama.log"
}

# Stops the server that start_ollama recorded in the folder. Fails if that one is gone.
stop_ollama() {
    local pid
    pid=$(cat "$1/ollama.pid" 2>/dev/null) || return 1
    rm "$1/ollama.pid"
    # After a reboot the number may belong to another program.
    [[ $(ps -p "$pid" -o args= 2>/dev/null) == *"ollama serve" ]] && kill "$pid"
}

# Ollama's name for the model that is made from some weights.
model_name() {
    local name
    name=$(basename "$1" .gguf | tr '[:upper:]' '[:lower:]' | tr -cs 'a-z0-9.\n' - | sed 's/^[.-]*//' | cut -c 1-60)
    # Folders with names such as "final" are common, so a local path is part of the name.
    if [[ -e $1 ]]; then name=${name:-model}-$(cksum <<<"$1" | cut -d ' ' -f 1); fi
    echo "$name"
}

is_imported() { ollama show "$(model_name "$1")" &>/dev/null; }

# Downloads OWNER/NAME (safetensors) or OWNER/NAME/FILE.gguf into $downloads. Returns 1 if the hub refuses.
download_weights() {
    local repository folder files=() pattern
    repository=$(cut -d / -f 1,2 <<<"$1")
    folder=$downloads/$repository
    if [[ $1 == *.gguf ]]; then
        files=("${1#"$repository"/}")
    else
        for pattern in '*.json' 'model*.safetensors' tokenizer.model chat_template.jinja; do files+=(--include "$pattern"); done
    fi
    use_python_packages "$data/hub-client" "${root:?}/scripts/hub-requirements.txt"
    export HF_HUB_DISABLE_UPDATE_CHECK=1
    say "Downloading $1"
    hf download "$repository" "${files[@]}" --local-dir "$folder" >&2 || return 1
    [[ -f $downloads/$1 ]] || compgen -G "$folder/*.safetensors" >/dev/null || return 1
    hf cache verify "$repository" --local-dir "$folder" >&2 ||
        fail "the files in $folder could not be verified; run this again, and remove that folder if they are damaged"
}

# Prints the Modelfile lines for a chat template that Ollama may not recognise, and would skip without a word.
# Models such as OLMo-2 have these marks in their vocabulary only, so what counts is how a reply is made to begin.
chat_template() {
    local files=("$1") after_role=$'\n' after_turn=$'\n'
    [[ ! -d $1 ]] || files=("$1/tokenizer_config.json" "$1/chat_template.jinja")
    if LC_ALL=C grep -qsaF '<|im_start|>assistant<|im_sep|>' "${files[@]}"; then
        after_role='<|im_sep|>' after_turn=''
    elif ! LC_ALL=C grep -qsaE '<\|im_start\|>assistant(\\+n|$)' "${files[@]}"; then
        return 0
    fi
    printf 'TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}%s{{ .Content }}<|im_end|>%s{{ end }}' "$after_role" "$after_turn"
    printf '<|im_start|>assistant%s"""\nPARAMETER stop <|im_end|>\n' "$after_role"
}

# Imports weights from a folder, a GGUF file or the hub, unless Ollama has them. Returns 1 if the hub refuses.
import_model() {
    local weights=$1 path=$1 modelfile options=()
    is_imported "$weights" && return
    if [[ ! -e $weights ]]; then
        [[ $weights =~ ^[[:alnum:]][[:alnum:]._-]*/[[:alnum:]] && $weights != *..* ]] ||
            fail "$weights is no folder, no file, and no Hugging Face name such as OWNER/NAME"
        download_weights "$weights" || return 1
        path=$downloads/$weights
    fi
    if [[ -d $path ]]; then
        compgen -G "$path/*.safetensors" >/dev/null || fail "$path holds no .safetensors file"
        options=(--quantize q8_0)
    fi

    say "Importing $weights into Ollama, which can take a few minutes"
    modelfile=$(mktemp) || exit
    printf 'FROM "%s"\n' "$path" >"$modelfile"
    chat_template "$path" >>"$modelfile"
    create_model "$(model_name "$weights")" --file "$modelfile" ${options[@]+"${options[@]}"} ||
        fail "Ollama could not import $weights"
    rm "$modelfile"
    if [[ $(ollama show --template "$(model_name "$weights")") == '{{ .Prompt }}' ]]; then
        say "Ollama does not know this model's chat template, so expect poor replies"
    fi
}

# Ollama redraws its progress ten times a second, which would flood a log.
create_model() {
    local output
    if [[ -t 2 ]]; then
        ollama create "$@" >&2
    elif ! output=$(ollama create "$@" 2>&1); then
        tail -n 1 <<<"$output" >&2
        return 1
    fi
}
