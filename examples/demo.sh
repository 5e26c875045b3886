#!/usr/bin/env bash
# The whole story in small: simulate two glitchy detectors with one signal, find it, measure how far
# the search reaches, and draw the report.
#
#     examples/demo.sh PROGRAM FOLDER
set -euo pipefail
program=$(realpath "$(command -v "${1:?usage: demo.sh PROGRAM FOLDER}")")
mkdir -p "${2:?usage: demo.sh PROGRAM FOLDER}"
cd "$2"

chirpsieve() {
    printf '\n$ chirpsieve %s\n' "$*"
    "$program" "$@"
}

cat >signal.csv <<'EOF'
model,gps_time,mass1,mass2,spin1z,spin2z,ra,dec,inclination,polarization,snr
IMRPhenomD,1000000300.25,34,26,0.1,-0.05,1.4,0.6,0.5,0.8,18
EOF
ranges=(--min-mass1 20 --max-mass1 50 --min-mass2 20 --max-mass2 50 --max-bh-spin-mag 0.3)

chirpsieve simulate --output-dir . --detectors H1 L1 --duration 512 --sample-rate 1024 --seed 1 \
    --injection-file signal.csv --varied-glitches --glitch-interval 100 --csv injected.csv \
    --signal-interval 10 "${ranges[@]}" --max-distance 7000 --campaign-file campaign.csv
chirpsieve detect --strain-files {H-H1,L-L1}_SIM_1KHZ-1000000000-512.hdf5 "${ranges[@]}" \
    --injection-file campaign.csv --slides 1000 --output candidates.hdf --csv candidates.csv \
    --bank-output bank.hdf --report report.html

# Sets the best candidate beside the signal, and fails if it is something else.
awk -F, '
    function show(label, time,    m1, m2) {
        m1 = $column["mass1"]; m2 = $column["mass2"]
        printf "%-8s %15.4f %7.1f %7.1f %11.1f\n", label, time, $column["H1_snr"], $column["L1_snr"],
            (m1 * m2) ^ 0.6 / (m1 + m2) ^ 0.2
        return time
    }
    BEGIN { printf "\n%-8s %15s %7s %7s %11s\n", "", "GPS time in H1", "H1 SNR", "L1 SNR", "chirp mass" }
    FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
    FNR == 2 && FILENAME == "injected.csv" { put_in = show("put in", $column["H1_time"]) }
    FNR == 2 && FILENAME == "candidates.csv" {
        found = show("found", $column["H1_end_time"]); years = $column["ifar_years"]
    }
    END {
        if ((found - put_in) ^ 2 > 0.05 ^ 2) { print "The signal was not found."; exit 1 }
        printf "\nIt is the best candidate: noise matches it at most once in %.3g days.\n", years * 365.25
    }' injected.csv candidates.csv
echo "The report is $PWD/report.html"
