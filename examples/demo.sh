#!/usr/bin/env bash
# The whole story in small: simulate two detectors with one signal, search both, find the
# coincidence and draw the report.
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

# A grid of black-hole binaries, in steps of chirp time, that does not hold the signal itself.
awk 'BEGIN {
    print "mass1,mass2,spin1z,spin2z"
    for (i = 0; i < 60; i++)
        for (ratio = 1; ratio <= 3; ratio += 1)
            for (spin = -0.3; spin < 0.4; spin += 0.3) {
                chirp_mass = 35 * (1 + i / 5) ^ -0.6
                mass2 = chirp_mass * (1 + ratio) ^ 0.2 / ratio ^ 0.6
                printf "%.4f,%.4f,%.1f,%.1f\n", ratio * mass2, mass2, spin, spin
            }
}' >bank.csv

cat >signal.csv <<'EOF'
model,gps_time,mass1,mass2,spin1z,spin2z,ra,dec,inclination,polarization,snr
IMRPhenomD,1000000600.25,24,19,0.1,-0.05,1.4,0.6,0.5,0.8,18
EOF

cat >search.cfg <<'EOF'
bank-file = "bank.csv";
approximant = "IMRPhenomD";
low-frequency-cutoff = 25;
sample-rate = 2048;
strain-high-pass = 15;
segment-length = 128;
segment-start-pad = 16;
segment-end-pad = 8;
psd-estimation = "median";
psd-segment-length = 8;
psd-segment-stride = 4;
psd-inverse-length = 8;
snr-threshold = 5;
chisq-bins = 16;
cluster-function = "symmetric";
cluster-window = 1;
EOF

chirpsieve simulate --output-dir . --detectors H1 L1 --duration 1024 --seed 1 \
    --injection-file signal.csv --csv injected.csv
strain=(H-H1_SIM_4KHZ-1000000000-1024.hdf5 L-L1_SIM_4KHZ-1000000000-1024.hdf5)
chirpsieve search search.cfg --strain-files "${strain[0]}" --output H1.hdf --csv H1.csv
chirpsieve search search.cfg --strain-files "${strain[1]}" --output L1.hdf --csv L1.csv
chirpsieve coinc H1.hdf L1.hdf --remove-signals --output candidates.hdf --csv candidates.csv
chirpsieve report H1.hdf L1.hdf candidates.hdf "${strain[@]}" --injection-file injected.csv \
    --output report.html

# Sets each detector's loudest trigger beside the signal, and fails if it is something else.
awk -F, '
    FNR == 1 { split("", column); for (i = 1; i <= NF; i++) column[$i] = i; next }
    function cell(name) { return $column[name] }
    FILENAME == "injected.csv" {
        for (name in column) injected[name] = cell(name)
    }
    FILENAME ~ /^[HL]1/ && cell("snr") + 0 > snr[detector = substr(FILENAME, 1, 2)] {
        snr[detector] = cell("snr") + 0; time[detector] = cell("end_time")
        mass1[detector] = cell("mass1"); mass2[detector] = cell("mass2")
    }
    FILENAME == "candidates.csv" && FNR == 2 { best = cell("time"); years = cell("ifar_years") }
    function show(label, when, loudness, m1, m2) {
        printf "%-12s %15.4f %6.1f %11.1f\n", label, when, loudness, (m1 * m2) ^ 0.6 / (m1 + m2) ^ 0.2
    }
    function near(a, b) { return a - b < 0.05 && b - a < 0.05 }
    END {
        printf "\n%-12s %15s %6s %11s\n", "", "GPS time", "SNR", "chirp mass"
        split("H1 L1", detectors, " ")
        for (i = 1; i <= 2; i++) {
            d = detectors[i]
            show(d " put in", injected[d "_time"], injected[d "_snr"], injected["mass1"], injected["mass2"])
            if (snr[d]) show(d " found", time[d], snr[d], mass1[d], mass2[d])
            missed += !near(time[d], injected[d "_time"])
        }
        if (missed || !near(best, injected["H1_time"])) { print "The signal was not found."; exit 1 }
        printf "\nIt is the best candidate: noise matches it at most once in %.3g days.\n", years * 365.25
    }' injected.csv H1.csv L1.csv candidates.csv
echo "The report is $PWD/report.html"
