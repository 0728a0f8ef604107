#cloud-config
hostname: ${hostname}
