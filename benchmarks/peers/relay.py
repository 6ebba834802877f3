"""A stock rclpy node that only passes an Imu on, from the first argument to the second."""

import sys

import rclpy
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import Imu

rclpy.init()
node = rclpy.create_node(f"to_{sys.argv[2].rpartition('/')[2]}")
node.create_subscription(
    Imu, sys.argv[1], node.create_publisher(Imu, sys.argv[2], 5000).publish, 5000
)
try:
    rclpy.spin(node)
except (KeyboardInterrupt, ExternalShutdownException):
    node.destroy_node()
