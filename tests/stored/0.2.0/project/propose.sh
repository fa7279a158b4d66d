if [ -e "$HOME/die" ] && [ $GATEDECK_ITERATION = 2 ]; then kill -9 $PPID; fi
echo $(( $(cat src/searched) + 1 )) > src/searched
