name: dgcnn
k: 32  # neighbours
dropout: 0.5
