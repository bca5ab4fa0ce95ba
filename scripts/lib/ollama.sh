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

# Calls curl for one file of a Hugging Face repository. A token goes in on standard input, where `ps` cannot show it.
hub() {
    local repository=$1 file=$2
    shift 2
    curl --retry 3 --connect-timeout 30 --config - "$@" "${HF_ENDPOINT:-https://huggingface.co}/$repository/resolve/main/$file" \
        <<<"${HF_TOKEN:+header = \"Authorization: Bearer $HF_TOKEN\"}"
}

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

# Downloads one file, resuming an earlier attempt. Returns 1 only if the hub refuses it or lacks it.
fetch() {
    local repository=$1 file=$2 path=$downloads/$1/$2 headers status digest progress=--silent
    [[ ! -f $path ]] || return 0
    headers=$(hub "$repository" "$file" --silent --show-error --head | tr -d '\r"') ||
        fail "cannot reach Hugging Face; check the network, or name a folder with --weights"
    status=$(awk '/^HTTP/ { status = $2 } END { print status }' <<<"$headers")
    case $status in
        401 | 403 | 404) return 1 ;;
        2?? | 3??) ;;
        *) fail "Hugging Face answered $status for $repository/$file; try again later" ;;
    esac
    # A large file's entity tag is its SHA-256. Sorting puts x-linked-etag after etag.
    digest=$(grep -iE '^(x-linked-)?etag: [0-9a-f]{64}$' <<<"$headers" | sort -f | tail -n 1 | cut -d ' ' -f 2)
    if [[ $file == *.safetensors || $file == *.gguf ]]; then
        say "Downloading $repository/$file"
        progress=--progress-bar
    fi
    mkdir -p "$(dirname "$path")"
    hub "$repository" "$file" "$progress" --show-error --fail --location --continue-at - --output "$path.part" ||
        fail "the download of $file broke off; run this again to resume it"
    if [[ -n $digest && $(sha256 <"$path.part") != "$digest" ]]; then
        rm "$path.part"
        fail "$file arrived damaged; run this again"
    fi
    mv "$path.part" "$path" || exit
}

# Downloads OWNER/NAME (safetensors) or OWNER/NAME/FILE.gguf into $downloads. Returns 1 if the hub refuses.
download_weights() {
    local repository file index=model.safetensors.index.json
    repository=$(cut -d / -f 1,2 <<<"$1")
    if [[ $1 == *.gguf ]]; then
        fetch "$repository" "${1#"$repository"/}"
        return
    fi
    fetch "$repository" config.json || return 1
    for file in {tokenizer,tokenizer_config,special_tokens_map,added_tokens,generation_config}.json tokenizer.model; do
        fetch "$repository" "$file" || true
    done
    fetch "$repository" model.safetensors && return
    fetch "$repository" "$index" || return 1
    while read -r file; do
        fetch "$repository" "$file" || return 1
    done < <(grep -oE '"[[:alnum:]._-]+\.safetensors"' "$downloads/$repository/$index" | tr -d '"' | sort -u)
}

# Imports weights from a folder, a GGUF file or the hub, unless Ollama has them. Returns 1 if the hub refuses.
import_model() {
    local weights=$1 path=$1 modelfile metadata options=()
    is_imported "$weights" && return
    if [[ ! -e $weights ]]; then
        [[ $weights =~ ^[[:alnum:]][[:alnum:]._-]*/[[:alnum:]] && $weights != *..* ]] ||
            fail "$weights is no folder, no file, and no Hugging Face name such as OWNER/NAME"
        download_weights "$weights" || return 1
        path=$downloads/$weights
    fi
    metadata=$path
    if [[ -d $path ]]; then
        compgen -G "$path/*.safetensors" >/dev/null || fail "$path holds no .safetensors file"
        metadata=$path/tokenizer_config.json
        options=(--quantize q8_0)
    fi

    say "Importing $weights into Ollama, which can take a few minutes"
    modelfile=$(mktemp) || exit
    printf 'FROM "%s"\n' "$path" >"$modelfile"
    # Ollama skips a chat template that it does not recognise, and says nothing.
    if grep -qaF '<|im_start|>' "$metadata" 2>/dev/null; then
        cat >>"$modelfile" <<'CHATML'
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
CHATML
    fi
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
