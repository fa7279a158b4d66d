[ $1 = small ] && echo "gain: 0.05$2" || echo "gain: 0.07$2"
