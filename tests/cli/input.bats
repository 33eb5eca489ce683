#!/usr/bin/env bats
load common

# refused TEXT ARGUMENT...: exit status 2, one line that holds the text, and no folder.
refused() {
    run -2 "$HEADROOM" "${@:2}"
    says "$1"
    [ "${#lines[@]}" -eq 1 ]
    [ ! -e results ]
}

@test "help, version and list describe the program" {
    run -0 "$HEADROOM" --help
    says "headroom doctor"
    run -0 "$HEADROOM" --version
    says "headroom 0."
    run -0 "$HEADROOM" list
    says bridge
    says quick
    run -0 "$HEADROOM" list multigrid
    says pre_smooth
}

@test "an unknown word is refused with the nearest valid one" {
    refused "'doctor'" docter
    refused "'--dry-run'" run peak --dryrun
    refused "'transpose'" run transpos
    refused "'algorithm'" run transpose algoritm=auto
    refused "'pairwise'" run transpose algorithm=pairwis
    refused "96 and 104" run multigrid n=100
}

@test "a bad size is refused with its cause" {
    refused "unknown suffix" run intercube bytes=2x
    refused negative run intercube bytes=-8
    refused "too large" run intercube bytes=99999999999999999999
    refused backward run intercube bytes=4M..8
}

@test "a mistake in a suite is named with its file and line" {
    printf 'peak\n\nbridge far=smh\n' >my.suite
    refused "my.suite:3:" run my.suite
    echo '# nothing' >my.suite
    refused "no cases" run my.suite
    refused absent.suite run absent.suite
}

@test "more than 100,000 cases are refused" {
    refused 100,000 run transpose rows=1..1G cols=1..1G ranks=1..64 threads=1..64 type=f32,f64,c128
}

@test "a suite as Windows saves it gives the same cases" {
    printf 'intercube transport=shm,tcp bytes=8..1K\npeak\n' >clean.suite
    printf '\xef\xbb\xbf\r\n Intercube  Transport = SHM, tcp bytes=8 .. 1k \r\n\r\nPEAK' >messy.suite
    "$HEADROOM" run clean.suite --dry-run >clean
    "$HEADROOM" run messy.suite --dry-run >messy
    [ "$(wc -l <clean)" -eq 17 ]
    cmp clean messy
    [ ! -e results ]
}

@test "keys after a suite apply to every benchmark, or to the one named" {
    "$HEADROOM" run quick n=64 transpose.n=100 --dry-run >cases
    [ "$(grep -c '^multigrid n=64 ' cases)" -eq 2 ]
    [ "$(grep -c '^transpose n=100 ' cases)" -eq 3 ]
}

@test "a folder that holds a run is never overwritten" {
    measure peak bytes=1M
    cp -r out before
    run -2 measure peak bytes=2M
    says "already holds a run"
    diff -r before out
}

@test "a case too big for the memory is skipped with the bytes that it needs" {
    run -0 measure transpose n=64,4M
    holds '.cases[0].status == "ok"'
    holds '.cases[1] | .status == "skipped" and .rate == null and (.reason | test("needs 2814[0-9]{11} bytes"))'
    rm -r out
    run -1 measure multigrid n=65536
    all_cases '.status == "skipped" and (.reason | test("bytes"))'
}

@test "a program needs its own memory or the probe's, and not their sum" {
    printf '%s\n' 'command = true' 'bytes = 2^50' 'memory = 2^50' >large.program
    run -1 measure large.program ranks=1
    all_cases '.reason | test("needs 1125899906842624 bytes")'
}

@test "a combination that makes no sense is skipped, and the rest run" {
    run -0 measure peak kind=copy,load stores=nontemporal bytes=1M
    holds '[.cases[].status] == ["ok", "skipped"]'
}

@test "a comma that may be inside a number is refused, and a backslash continues a line" {
    refused ambiguous run transpose n=1,024
    refused ambiguous run intercube bytes=8..65,536
    refused ambiguous run transpose on=model link_latency=1,5us
    printf 'transpose n=64,128 \\ \r\n  type=f32 \\\n  ranks=1 # one\npeak \\\n' >my.suite
    run -0 "$HEADROOM" run my.suite --dry-run
    says "3 cases"
    [[ ${lines[1]} == "transpose n=128 type=f32 "*" ranks=1 "* ]]
}
