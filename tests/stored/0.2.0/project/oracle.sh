echo "score: $(cat src/$1)"
