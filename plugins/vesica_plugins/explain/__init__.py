"""What the analyses of association, differences and pathways share."""
